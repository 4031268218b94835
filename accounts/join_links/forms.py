from typing import Any

from django import forms
from django.core.validators import DomainNameValidator

from accounts.models import DEFAULT_PLACES, JoinLink

MAX_PLACES = 5000


class JoinLinkForm(forms.ModelForm):
    domain = forms.CharField(
        label="Only for addresses at",
        required=False,
        max_length=253,
        help_text="One mail domain, such as example.org. Its subdomains do not count.",
    )
    places = forms.IntegerField(
        label="The most people it may let in",
        min_value=1,
        max_value=MAX_PLACES,
        initial=DEFAULT_PLACES,
        help_text=f"Up to {MAX_PLACES:,}. You can change this later.",
    )

    class Meta:
        model = JoinLink
        fields = ["group", "domain", "places"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["group"].empty_label = "No group"  # type: ignore[attr-defined]
        if self.instance.pk:  # Those who hold the link were told which group it is for.
            del self.fields["group"]

    def clean_domain(self) -> str:
        domain = self.cleaned_data["domain"].lower().removeprefix("@")
        if self.cleaned_data["domain"]:
            DomainNameValidator(message="Give one domain, such as example.org.")(domain)
        return domain

    def validate_unique(self) -> None:
        """Left to `add_link`, which also allows only one link without a group."""


class AddressForm(forms.Form):
    email = forms.EmailField(label="Your work email", max_length=254)
