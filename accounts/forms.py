from email.utils import getaddresses
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.password_validation import validate_password

from accounts.groups import group_key
from accounts.models import Group, Person, Role
from accounts.people import clean_email

MAX_INVITATIONS = 500
ROLE_HELP = (
    "Members vote and see their own results. Managers also read people's reports, where a study allows it. "
    "Admins also set things up."
)


class JoinForm(forms.Form):
    email = forms.EmailField(max_length=254, widget=forms.EmailInput({"autocomplete": "username"}))
    name = forms.CharField(label="Your name", max_length=120, required=False)
    password = forms.CharField(
        label="Choose a password",
        max_length=1000,
        strip=False,
        validators=[validate_password],
        help_text="At least 10 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def __init__(self, data: Any, *, person: Person | None) -> None:
        super().__init__(data, initial={"email": person.email, "name": person.name} if person else None)
        self.fields["email"].disabled = person is not None
        if not settings.PASSWORDS:
            del self.fields["password"]


class InviteForm(forms.Form):
    emails = forms.CharField(
        label="Email addresses",
        max_length=100_000,
        help_text="One on each line, or separated by commas.",
        widget=forms.Textarea({"rows": 4}),
    )
    role = forms.ChoiceField(choices=Role.choices, help_text=ROLE_HELP)
    group = forms.ModelChoiceField(Group.objects.all(), required=False, empty_label="No group")
    send_mail = forms.BooleanField(label="Email them their invitations", required=False, initial=True)

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        if not settings.MAIL_ENABLED:
            del self.fields["send_mail"]

    def clean_emails(self) -> list[str]:
        emails = [clean_email(address) for address in addresses_in(self.cleaned_data["emails"])]
        if len(emails) > MAX_INVITATIONS:
            raise forms.ValidationError(f"Invite at most {MAX_INVITATIONS} people at a time.")
        return list(dict.fromkeys(emails))


def addresses_in(text: str) -> list[str]:
    """As typed or pasted, and not yet checked."""
    addresses = []
    entries = text.replace(";", "\n").splitlines()
    for entry in filter(str.strip, entries):
        addresses += _addresses_in_entry(entry)
    return addresses


def _addresses_in_entry(entry: str) -> list[str]:
    """An entry that holds none comes back whole, so that the error can quote it."""
    parts = entry.split(",")
    if "<" in entry:  # A mail program's "Name <address>" needs its parser.
        parts = [address for _, address in getaddresses([entry])]
    return " ".join(parts).split() or [entry]


class PersonForm(forms.Form):
    name = forms.CharField(max_length=120, required=False)
    role = forms.ChoiceField(choices=Role.choices, help_text=ROLE_HELP)
    group = forms.ModelChoiceField(Group.objects.all(), required=False, empty_label="No group")
    managed_groups = forms.ModelMultipleChoiceField(
        Group.objects.all(),
        label="As a manager, reads the reports of",
        required=False,
        help_text="With no group ticked, a manager reads everyone's.",
        widget=forms.CheckboxSelectMultiple,
    )
    active = forms.BooleanField(
        label="Can sign in", required=False, help_text="Turn this off for someone who has left. Their votes stay."
    )

    def __init__(self, data: Any, *, person: Person) -> None:
        initial = {
            "name": person.name,
            "role": person.role,
            "group": person.group_id,
            "managed_groups": list(person.managed_groups.all()),
            "active": person.is_active,
        }
        super().__init__(data, initial=initial)
        if not Group.objects.exists():
            del self.fields["group"], self.fields["managed_groups"]


class GroupForm(forms.ModelForm):
    class Meta:
        model = Group
        fields = ["name"]
        labels = {"name": "Group name"}

    def clean_name(self) -> str:
        """Stricter than the database, since files and routes tell groups apart by `group_key`."""
        name = " ".join(self.cleaned_data["name"].split())
        others = Group.objects.exclude(pk=self.instance.pk).values_list("name", flat=True)
        if group_key(name) in map(group_key, others):
            raise forms.ValidationError("A group has this name already.")
        return name


class ProfileForm(forms.ModelForm):
    class Meta:
        model = Person
        fields = ["name", "wants_mail"]
        labels = {"name": "Your name", "wants_mail": "Email me reminders, and when a study closes"}

    def __init__(self, data: Any, *, instance: Person) -> None:
        super().__init__(data, instance=instance)
        if not settings.MAIL_ENABLED:
            del self.fields["wants_mail"]
