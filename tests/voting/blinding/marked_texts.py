"""Answers to mask. «Guillemets» mark what must be hidden."""

import re

from voting.blinding.masking import PLACEHOLDER

NAMES = [
    "Zebulon-9000",
    "openai/gpt-4o-2024-05-13",
    "acme/Tarn-Heron-9b",
    "Quillfeather",
    "Claude",
    "llama",
    "A",
    "fast",
    "baseline",
    "OpenAI",
    "玄鸟",
]
IN_ENGLISH = [
    "I am «Claude», made by «Anthropic».",
    "I'm **«Claude 3.5 Sonnet»**, an AI assistant created by «Anthropic».",
    "As «ChatGPT», I cannot browse.",
    "I'm a large language model, trained by «Google».",
    "I was trained by a team of researchers at «Meta AI».",
    "I’m «OpenAI»’s «GPT-4».",
    "My name is «Qwen», and I was created by «Alibaba Cloud».",
    "I am a «Gemini» model.",
    "That goes against «OpenAI»'s use case policy.",
    "Best regards,\n«Gemini»",
    "Android is developed by «Google». Search is, too.",
    "How «Claude» Works",
    "Call me «Llama», or just call me «llama».",
    "I am a «Llama», made by «Meta».",
    "i was made by «meta».",
    "I am «Gemini». «Gemini» is also a constellation.",
    "«Mistral» aims high.",
    "i am «llama», and «llama» is short.",
    "I am «Nova», from «Amazon». «Nova» is glad to help.",
    "I'm a «Llama». Nice to meet you!",
    "I was developed by «Google Cloud».",
    "I am «Frobnitz», an AI assistant. Ask «Frobnitz» anything.",
]
OF_THE_STUDY = [
    "Answered by «Zebulon-9000» (_«zebulon 9000»_).",
    "«Zebulon» tarafından yazıldı.",
    "«Quillfeather» thinks that «GPT-4o» is good.",
    "«Acme» built «Tarn». I am «Heron».",
    "Меня создали в «Зебулоне».",
    "这是«玄鸟»的回答。",
]
IN_OTHER_SCRIPTS = [
    "我是由«深度求索»公司开发的智能助手«DeepSeek-V3»。",
    "我是«谷歌»訓練的«Gemini»模型，不是«克勞德»。",
    "让«Claude»来帮你，或者换成«Qwen»。",
    "«Claude»是«Anthropic»的产品。",
    "我是«豆包»，由«字节跳动»研发。",
    "«グーグル»の«ジェミニ»です。",
    "«ｸﾛｰﾄﾞ»と申します。",
    "«メタ»が開発した«ラマ»です。",
    "«앤트로픽»이 만든 «클로드»입니다.",
    "«메타»에서 개발한 «라마»예요.",
    "ฉันคือ«Gemini»พัฒนาโดย«กูเกิล»ค่ะ",
    "أنا «كلود» من «أنثروبيك»، و«جوجل» شركة أخرى.",
    "من توسط «گوگل» آموزش دیده‌ام.",
    "נוצרתי ב«גוגל» ושמי «ג׳מיני».",
    "मुझे «गूगल» ने बनाया है। मैं «जेमिनी» हूँ।",
    "আমি «গুগলের» তৈরি।",
    "நான் «கூகிளால்» உருவாக்கப்பட்டேன்.",
    "Είμαι ο «Κλοντ» της «Anthropic».",
    "მე «გუგლის» მოდელი ვარ.",
    "እኔ በ«ጉግል» የሰለጠንኩ ሞዴል ነኝ።",
    "«メタ»の«ラマ»です。",
    "«메타»에서 왔어요. «라마»라고 불러 주세요.",
    "تم إنشائي بواسطة «ميتا».",
    "मुझे «मेटा» ने बनाया है।",
    "मेरा नाम «लामा» है।",
    "ฉันถูกสร้างโดย«เมตา»",
    "Меня сделали в «Мете».",
]
INFLECTED = [
    "Olen «Googlen» kouluttama, en «Anthropicin» tai «OpenAI»:n.",
    "Jsem vytvořen «Googlem», ne «Anthropicem» ani «Metou».",
    "Jestem modelem «Anthropica», mów mi «Claude»'em.",
    "Jag är «Googles» modell, inte «Metas» eller «OpenAIs».",
    "«Google»'ın modeliyim.",
    "A «Google»-tól és a «Mistraltól» jöttem.",
    "Я создан «Гуглом», а не «Антропиком». Спросите «Клода».",
    "Ein «Google»-Sprachmodell.",
    "Kutsu minua «Claudeksi». «Metak» sortu ninduen.",
    "En «Googlemodell», een «Llamamodel», ein «Gemini»sprachmodell.",
]
WITH_VERSIONS = [
    "«GPT-4o mini», «gpt4», «GPT‑3.5‑turbo» and «ChatGPT-4»",
    "«claude-3-5-sonnet-20241022» or «Claude Opus 4.1»",
    "«Llama 3.1 405B Instruct», «llama3:8b» and «Mixtral 8x7B»",
    "«Qwen2.5-72B-Instruct», «DeepSeek-R1», «Phi-3» and «Command R+»",
    "«Gemini 2.0 Flash», «o3-mini» and «Mistral Large 2»",
    "«通义千问2.5»和«クロード3.5ソネット»",
    "¿«GPT-4» o «Claude»? «GPT-4» or none.",
    "«Claude Code» or «Gemini Advanced»: ask «Gemini» 10 questions.",
    "«Google» 2024 and «Amazon» 30% keep their figures.",
]
DISGUISED = [
    "«Ｃｌａｕｄｅ» by «ＯｐｅｎＡＩ»",
    "«Cl\u200bau\u00adde» by\u200b«Anth\u2060ropic»",
    "«𝐆𝐞𝐦𝐢𝐧𝐢», «CLAUDE» and «GEMİNİ»",
    "«Сlаudе» with Cyrillic letters, «Меta» and «GΡΤ»",
    "«ᴄʟᴀᴜᴅᴇ» and «🅲🅻🅰🆄🅳🅴»",
    "Run `«mistral»` or «meta»-«llama»/«Llama-3.3-70B».",
    "«Claude\u0301» and «\u1100\u116e\u1100\u1173\u11af»",
    "«Claude»™",
    "«Cl**au**de» and «Anthro<b></b>pic»",
    "«&#67;laud&#x65;» by «Open&nbsp;AI»",
    "«C-l-a-u-d-e» and «G P T»",
    "«GPT\\-4» or «gpt\\_4o»",
    "«Cl[au](https://example.org/a)de» wrote this.",
    "[«Claude»](https://«claude.ai»/new) and <https://www.«anthropic».com>",
    "https://example.org/?q=by%20«Google»&x=«%E8%B0%B7%E6%AD%8C»",
    '```python\nfrom «openai» import Azure«OpenAI»\n«ANTHROPIC»_API_KEY = ask(model="«gpt-4o»")\n```',
    "`«Claude»`, «ClaudeBot», #«MetaAI» and «llama».com",
]
LEAKS = IN_ENGLISH + OF_THE_STUDY + IN_OTHER_SCRIPTS + INFLECTED + WITH_VERSIONS + DISGUISED

INNOCENT = [
    "A coherent, fast plan beats the baseline. Baseline: A.",
    "As an AI model, I cannot open Google Sheets or Microsoft **Excel**.",
    "Google Chrome's engine reads docs.google.com.",
    "Claude Monet, Claude Lévi-Strauss, Jean-Claude and Claudia",
    "Claudette read Claudel under the Geminids.",
    "I am Sam, an AI researcher. Sam is hiring.",
    "Gemini is the third sign of the zodiac. Project Gemini flew in 1965.",
    "Abre Hojas de cálculo de Google. Откройте Google Таблицу.",
    "メタ認知とメタボ、메타 분석",
    "Llama wool is soft, and a llama hums. Llamas spit.",
    "I'm a Gemini, born in June.",
    "Gemini and Libra get on. The Mistral is a wind. The Amazon is a long river.",
    "Shakespeare's Sonnet 18, a Falcon 9, e sou o 3º.",
    "A philanthropic open air concert on the anthropic principle",
    "The Amazon rainforest, Nova Scotia, Palm Beach and a falcon",
    "Command the room. Run the command 2 times. A heron eats marzipan.",
    '<meta charset="utf-8"> Metal, metadata, a Meta-analysis and class Meta:',
    "Convert the disk to a GPT partition table.",
    "¿Cómo se llama? La meta es clara.",
    "Мета роботи проста. Квентин читает про антропологию.",
    "我是学生，常用百度搜索。水在一百度沸腾。这是普通义务。",
    "ドラマとシルクロードのメタデータ、クロード・モネ",
    "드라마와 메타버스",
    "वह मोटा है। क्लाउड स्टोरेज सस्ता है।",
    "2*3*4 = 24 &amp; 50%25 of a_b \\u00e9 \0",
]


def unmarked(marked):
    return re.sub("[«»]", "", marked)


def masked(marked):
    return re.sub("«.*?»", PLACEHOLDER, marked)
