"""A person's requests as the gateway hands them over, and their clicks."""

import base64
from io import BytesIO

from django.urls import reverse
from PIL import Image

from gateway.kept.keeping import keep_request
from gateway.kept.models import KeptRequest
from scenes.making import signed_in

PLANTED = "xylophonic quokka"


def user(content):
    return {"role": "user", "content": content}


def assistant(content, **more):
    return {"role": "assistant", "content": content, **more}


def system(content):
    return {"role": "system", "content": content}


def picture(colour="red"):
    stream = BytesIO()
    Image.new("RGB", (8, 8), colour).save(stream, "PNG")
    address = f"data:image/png;base64,{base64.b64encode(stream.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": address}}


def words(text):
    return {"type": "text", "text": text}


def tool_turn():
    """A call and its result."""
    call = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": '{"city":"Oslo"}'}}
    return [assistant(None, tool_calls=[call]), {"role": "tool", "tool_call_id": "c1", "content": "Sleet"}]


class Desk:
    def __init__(self, person, study, models):
        self.person = person
        self.study = study
        self.models = models
        self.browser = signed_in(person)

    def ask(self, *messages, by=0, headers=None, **fields):
        """The latest kept request afterwards. A string stands for a message of the person's."""
        sent = [user(message) if isinstance(message, str) else message for message in messages]
        keep_request(
            person_id=self.person.pk,
            study_id=self.study.pk,
            model_id=self.models[by].pk,
            body={"model": self.study.slug, "stream": True, "messages": sent, **fields},
            headers=headers or {},
        )
        return KeptRequest.objects.on_offer().first()

    def texts(self):
        return list(KeptRequest.objects.on_offer().values_list("text", flat=True))

    def page(self, route="kept_requests"):
        return self.browser.get(reverse(route, args=[self.study.slug])).text

    def click(self, route, *arguments, **fields):
        return self.browser.post(reverse(route, args=[self.study.slug, *arguments]), fields, follow=True)
