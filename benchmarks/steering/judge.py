"""A language-model judge that two cores can afford, behind the chat API that Palate's judges speak.

A model this small cannot follow Palate's rubric. So it gets one short question about each answer by itself, and the
odds of its two possible replies decide.
"""

import json
import threading
from contextlib import contextmanager
from functools import cache

import torch
import transformers

from scenes.providers.fake import Behaviour, FakeProvider
from steering.preferences import DIMENSION_OF, instructions_for, opposite_of

MODEL = "google/flan-t5-large"
QUESTIONS = {
    "Length": "Is the text above brief or detailed?",
    "Expertise": "Is the text above written for children or for experts?",
}
REPLIES = {"concise": "brief", "thorough": "detailed", "simple": "children", "specialist": "experts"}


class Referee:
    def __init__(self):
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
        self.network = transformers.AutoModelForSeq2SeqLM.from_pretrained(MODEL, dtype=torch.bfloat16).eval()
        self.state_after = cache(self._state_after)
        self.lock = threading.Lock()

    def reply(self, messages):
        asked = [end for end in REPLIES if instructions_for((end,)) in messages[0]["content"]]
        if not asked:  # It has no question for overall quality.
            return json.dumps({"verdict": "tie"})
        shown = json.loads(messages[-1]["content"])
        with self.lock:
            lead = self.log_odds(asked[0], shown["answer_A"]) - self.log_odds(asked[0], shown["answer_B"])
        return json.dumps({"verdict": "tie" if lead == 0 else "A" if lead > 0 else "B"})

    @torch.no_grad()
    def log_odds(self, end, answer):
        state = self.state_after(f"Text: {answer}\n\n{QUESTIONS[DIMENSION_OF[end]]}")
        replies = [self.tokenizer.encode(REPLIES[each])[0] for each in (end, opposite_of(end))]
        wanted, opposite = self.network.lm_head.weight[replies].float() @ state  # Half precision would make ties.
        return float(wanted - opposite)

    def _state_after(self, question):
        tokens = self.tokenizer(question, return_tensors="pt")
        start = torch.tensor([[self.network.config.decoder_start_token_id]])
        output = self.network(**tokens, decoder_input_ids=start, output_hidden_states=True)
        return output.decoder_hidden_states[-1][0, 0].float()


@contextmanager
def judge_server(port):
    with FakeProvider({MODEL: Behaviour(Referee().reply)}, port=port) as provider:
        yield provider.base_url
