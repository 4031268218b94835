"""The names under which people and tools write each column, likeliest first."""

import re
import unicodedata
from itertools import product

from exchange.readers.report import Role


def _sides(things: str, marks: str) -> str:
    """Each thing with each mark, after it and before it: modela amodel ..."""
    return " ".join(f"{thing}{mark} {mark}{thing}" for mark, thing in product(marks.split(), things.split()))


_MODELS = "model modelname modelid generator system"
_ANSWERS = "answer answers response responses output completion reply text"
_SPELLINGS = {
    Role.PROMPT: "prompt prompts prompttext question questions questiontext instruction instructions turns query"
    " userprompt usermessage userinput userquery userquestion task input inputs inputtext problem request text message"
    " body frage pregunta pergunta domanda vraag вопрос 问题 提示词 質問 질문",
    Role.PROMPT_ID: "promptid questionid qid instructionid queryid taskid uid customid testid caseid itemid exampleid"
    " sampleid promptno questionno promptnumber questionnumber",
    Role.TOPIC: "topic category topics subject domain theme tasktype questiontype prompttype usecase cluster"
    " thema kategorie catégorie categoría tema тема категория 任务类型 类别 分类 主题 カテゴリ",
    Role.CONTEXT: "context history",
    Role.SYSTEM: "systemprompt systemmessage system",
    Role.MODEL: "model modelname generator modelid llm engine provider modell modèle modelo модель 模型",
    # Beside a response or an output, "answer" is usually the reference.
    Role.ANSWER: "modelresponse modeloutput response responses output completion reply responsetext outputtext"
    " generation generatedtext actualoutput prediction answer answers modelanswer answertext assistant result outputs"
    " antwort réponse respuesta resposta ответ 回答",
    Role.STATUS: "status",
    Role.LATENCY_MS: "latencyms durationms timems responsetimems elapsedms latency duration responsetime timetaken",
    Role.LATENCY_S: "latencys latencysec latencyseconds durations durationsec durationseconds seconds responsetimes"
    " times timesec timeseconds responsetimesec responsetimeseconds elapseds elapsedseconds",
    Role.COST: "cost costusd totalcost price",
    Role.SCORE: "score reward rewardscore rmscore rewardmodelscore rating",
    Role.VOTER: "voter voterid votername voteremail evaluator evaluatorid annotator annotatorid worker workerid rater"
    " raterid reviewer labeler labeller judge judgemodel participant participantid respondent user userid username"
    " email emailaddress person member colleague judgehash",
    Role.MODEL_A: f"{_sides(_MODELS, 'a left 1 first')} left {_sides(_MODELS, 'x')} modelaid model1id a",
    Role.MODEL_B: f"{_sides(_MODELS, 'b right 2 second')} right {_sides(_MODELS, 'y')} modelbid model2id b",
    Role.ANSWER_A: _sides(_ANSWERS, "a left 1 first modela") + " chosen",
    Role.ANSWER_B: _sides(_ANSWERS, "b right 2 second modelb") + " rejected",
    Role.WINNER: "winner preference vote choice verdict outcome preferred better judgment judgement decision"
    " winningmodel winnermodel chosenmodel preferredmodel bettermodel humanpreference whichisbetter pick best"
    " winnerside winnerposition overallpref",
    Role.LOSER: "loser losingmodel losermodel rejectedmodel",
    Role.A_WON: "winnermodela winnera awins awon",
    Role.B_WON: "winnermodelb winnerb bwins bwon",
    Role.TIED: "winnertie tie tied istie draw isdraw bothequal",
    Role.BALLOT_ID: "ballotid",
    Role.TIME: "time timestamp tstamp votedat createdat datetime date created submittedat ts",
    Role.TURN: "turn",
    Role.REASONS: "reasons",
    Role.COMMENT: "comment comments reason explanation rationale justification notes note feedback",
    Role.SOURCE: "source",
    Role.DIMENSION: "dimension criterion",
}
SYNONYMS = {role: names.split() for role, names in _SPELLINGS.items()}
ROLE_BY_NAME: dict[str, Role] = {}
for _role, _names in SYNONYMS.items():
    ROLE_BY_NAME |= dict.fromkeys(_names, _role)
# Not among the synonyms, because only a file of votes has groups, and the word tells nothing of a file's shape.
GROUP_HEADINGS = ["votergroup", "group"]

_FILLERS = {
    *("the", "my", "our", "your", "test", "sample", "example", "eval", "evaluation", "original", "full", "overall"),
    *("customer", "client", "user", "ai", "llm", "bot", "chatbot", "generated", "actual", "used", "tested", "name"),
}
_ASKS_WHO_WON = re.compile(
    r"(?:which|who)\b.*\b(?:better|best|prefer|preferred|won|wins)\b.*"
    r"|(?:best|better|preferred|winning|favou?rite) (?:answer|response|output|model|one)"
)

MODEL_NAME = re.compile(
    r"gpt|claude|llama|gemini|gemma|mi[sx]tral|qwen|deepseek|vicuna|alpaca|davinci|grok|sonnet|chatglm|copilot"
    r"|openai|anthropic|\b(?:o[134]|phi|glm|opus|haiku|kimi|bard|palm|cohere|command r|falcon|yi|\d+b|baseline)\b"
    r"|^(?:model|llm|bot) ?\w+$"
)


def heading_key(column: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", column).casefold()))


def words(column: str) -> list[str]:
    return re.findall(r"[^\W_]+", column.casefold())


def as_phrase(column: str) -> str:
    """Such as "better answer", from "better_answer" or "BetterAnswer"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column)
    return " ".join(words(spaced))


def loose_name(column: str) -> str:
    """The usual name for a heading such as "Customer question (English)", "Input.prompt" or "Which is better?"."""
    if heading_key(column) in ROLE_BY_NAME:
        return heading_key(column)
    if _ASKS_WHO_WON.fullmatch(as_phrase(column)):
        return "winner"
    column = re.sub(r"^(?:Input|Answer)\.(?=\w)", "", column)  # Mechanical Turk's prefixes.
    bare = _without_fillers(re.sub(r"\(.*\)$", "", column))
    if ROLE_BY_NAME.get(bare) in (Role.PROMPT, Role.TOPIC, Role.VOTER, Role.WINNER):
        return bare
    if name := _without_fillers(column):
        return name
    return "llm" if "llm" in words(column) else ""


def _without_fillers(column: str) -> str:
    return "".join(word for word in words(column) if word not in _FILLERS)


def names_a_model(column: str) -> bool:
    return bool(MODEL_NAME.search(" ".join(words(column))))
