"""Name topics without quoting private text: by a fixed list of subjects, by words of public texts, or by number."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rankings.stats.topic_vectors import embed, stems, words
from studies.topic_numbers import numbered_name

SUBJECTS = {
    "Programming": "code function program python javascript java bug algorithm implement array html git 代码 函数 编程",
    "Data and spreadsheets": "sql query spreadsheet excel csv column dataset database formula dashboard 数据 表格",
    "Maths": "equation solve probability integer triangle calculate remainder inequality algebra math 数学 方程 计算",
    "Logic and puzzles": "riddle puzzle logic reasoning deduce statement true false 推理 逻辑",
    "Science": "physics chemistry biology quantum energy experiment scientific reaction cell 物理 化学 科学",
    "Customer support": "customer refund complaint ticket apologise support order delivery 客户 退款 投诉",
    "Emails and messages": "email letter message reply reminder invitation announcement 邮件 通知",
    "Editing": "rewrite proofread grammar rephrase edit paraphrase wording tone 修改 润色",
    "Summaries": "summarise summary recap condense takeaways 总结 摘要",
    "Extracting information": "extract json classify identify entities categorise 提取 分类",
    "Translation": "translate translation language french spanish german chinese 翻译",
    "Creative writing": "story poem fiction character novel song lyrics creative 故事 小说",
    "Role play": "pretend roleplay role persona imagine embody act 扮演",
    "Marketing": "marketing campaign advertising brand slogan seo audience blog 营销 广告",
    "Sales": "sales prospect pitch deal negotiation quota 销售",
    "Finance": "budget invoice revenue tax accounting investment profit expenses stock 财务 预算 发票",
    "Legal": "contract legal clause law compliance liability regulation 合同 法律",
    "Hiring and careers": "job interview resume candidate hire career employee onboarding 招聘 简历 面试",
    "Planning": "plan agenda meeting schedule roadmap deadline project goal 计划 会议",
    "Business strategy": "business strategy competitor market startup company 战略 商业",
    "IT and security": "server network password install linux cloud security vpn 网络 密码",
    "Teaching and learning": "lesson student teacher course curriculum exam quiz 学生 课程",
    "Research": "research paper citation literature hypothesis methodology 研究 论文",
    "History and society": "history war politics government philosophy society ethics economy 历史 社会",
    "Health": "health medical symptoms patient doctor exercise diet 健康 医生",
    "Travel": "travel trip flight hotel itinerary visit 旅行 旅游",
    "Food": "recipe cook bake ingredients dinner meal food 做菜 食谱",
    "Entertainment": "movie film music game sport album television 电影 音乐 游戏",
}
_MIN_SIMILARITY = 0.15
_MOST = 0.5  # The share of a topic's texts that one subject or word must cover to name it.
_MANY = 0.35  # The same for two subjects together.
_MAX_WORD_CHARS = 20
_INSTRUCTIONS = set(words("write following help make need want like use using just know explain provide given does"))


def name_topics(
    texts: Sequence[str], labels: np.ndarray, public: Sequence[bool], embeddings: np.ndarray | None
) -> tuple[str, ...]:
    """Return a different name for each label from 0 up."""
    subjects = _subjects_by_words(texts) if embeddings is None else _subjects_by_meaning(embeddings)
    names: list[str] = []
    for label in range(labels.max() + 1):
        rows = np.flatnonzero(labels == label).tolist()
        own_subjects = [subjects[row] for row in rows]
        public_texts = [texts[row] for row in rows if public[row]]
        unused = [name for name in _suggest_names(own_subjects, public_texts) if name and name not in names]
        names.append(unused[0] if unused else numbered_name(label))
    return tuple(names)


def _suggest_names(subjects: list[str], public_texts: list[str]) -> list[str]:
    """For one topic, best first, from the subject of each of its texts."""
    leading = Counter(subject for subject in subjects if subject).most_common(2)
    covered = np.cumsum([count for _, count in leading]) / len(subjects)
    names = []
    if leading and covered[0] >= _MOST:
        names.append(leading[0][0])
    names.append(_shared_words(public_texts))
    if leading and covered[-1] >= _MANY:
        names.append(" / ".join(subject for subject, _ in leading))
    return names


def _subjects_by_words(texts: Sequence[str]) -> list[str]:
    subjects = [set(stems(terms)) for terms in SUBJECTS.values()]
    hits = []
    for text in texts:
        found = stems(text)
        hits.append([len(subject.intersection(found)) for subject in subjects])
    return _best_subjects(np.array(hits), least=1)


def _subjects_by_meaning(embeddings: np.ndarray) -> list[str]:
    descriptions = []
    for name, terms in SUBJECTS.items():
        english = " ".join(term for term in terms.split() if term.isascii())
        descriptions.append(f"{name}: {english}")
    subjects = embed(descriptions)
    return _best_subjects(embeddings @ subjects.T, least=_MIN_SIMILARITY)


def _best_subjects(scores: np.ndarray, *, least: float) -> list[str]:
    """For each text, the subject that scores highest, or "" if none fits."""
    names = list(SUBJECTS)
    return [names[row.argmax()] if row.max() >= least else "" for row in scores]


def _shared_words(public_texts: list[str]) -> str:
    count: Counter[str] = Counter()
    for text in public_texts:
        count.update(set(words(text)) - _INSTRUCTIONS)
    least = max(2, _MOST * len(public_texts))
    shared = [word for word, times in count.items() if times >= least and len(word) <= _MAX_WORD_CHARS]
    commonest = sorted(shared, key=lambda word: (-count[word], word))[:2]
    return ", ".join(commonest).capitalize()
