"""The mail with a password reset link. A job sends it, so the page is the same, and as quick, for any address."""

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.core.mail import EmailMessage
from django.urls import reverse

from accounts.mail import letter, send_each
from accounts.models import Person
from jobs.leases import Run


def send_reset(run: Run, person_id: int, site: str) -> None:
    """The link is made here, since a job's arguments are stored. `site` is where the person asked for it."""

    def write(person: Person) -> EmailMessage:
        arguments = {"uidb36": user_pk_to_url_str(person), "key": default_token_generator.make_token(person)}
        link = site + reverse("account_reset_password_from_key", kwargs=arguments)
        return letter("password_reset", person, optional=False, link=link)

    send_each(run, [person_id], write)
