"""The forms for sending files, and for correcting how each was understood."""

from typing import Any

from django import forms
from django.core.files import File
from django.core.files.base import ContentFile
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from exchange.importing.storing.numbering import Offer
from exchange.models import Upload
from exchange.readers import Role
from studies.decoding import ENCODING_LABELS, label_of

ROLES = [(role.value, role.label) for role in Role]
ENCODINGS = [("", "Detect it"), *ENCODING_LABELS.items()]
_PLAIN_CHOICES = {"model", "encoding", "keep_exclusions", "fill_variables", "prompts_from"}
MOST_MENUS = 1_500  # Shared among an upload's files. A request may have only so many fields, and each is slow to draw.


class RoleSelect(forms.Select):
    """Django draws each option from a template, which takes minutes for the menus of many files."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        options = ((role, " selected" if role == (value or "") else "", label) for role, label in self.choices)
        return format_html(
            "<select{}>{}</select>",
            flatatt(self.build_attrs(self.attrs, attrs) | {"name": name}),
            format_html_join("", '<option value="{}"{}>{}</option>', options),
        )


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[File]:
        return list(data or [])  # The readers say what is wrong with a file, and name it.


class UploadForm(forms.Form):
    uploads = FilesField(required=False)
    text = forms.CharField(
        label="Or paste text",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="Cells copied from a spreadsheet, with their headings; or one prompt on each line.",
    )

    def all_files(self) -> list[File]:
        text = self.cleaned_data["text"].replace("\r\n", "\n")  # Browsers send every line break as CRLF.
        # Its encoding is known, and the byte-order mark says so to the readers.
        pasted = [ContentFile(text.encode("utf-8-sig"), name="Pasted text")] if text.strip() else []
        return [*self.cleaned_data["uploads"], *pasted]


class FileForm(forms.Form):
    """The choices for one file of an upload."""

    model = forms.CharField(label="Which model wrote these answers?", max_length=200, required=False)
    whose = forms.ChoiceField(
        label="Who cast these votes?",
        choices=[("people", "People"), ("judge", "A model, whose verdicts stay out of people's rankings")],
        required=False,
        widget=forms.RadioSelect,
    )
    judge = forms.CharField(label="If a model, its name", max_length=200, required=False)
    encoding = forms.ChoiceField(label="Text encoding", choices=ENCODINGS, required=False)
    keep_exclusions = forms.BooleanField(
        label="Keep the exclusions",
        required=False,
        help_text="Their votes are imported either way. An admin can include them again under Participation.",
    )
    fill_variables = forms.BooleanField(
        label="Fill in the variables",
        required=False,
        help_text="Each takes the value in its row, in the prompt, the system prompt, the context and the reference.",
    )

    def __init__(self, upload: Upload, number: int, data: Any) -> None:
        self.name = upload.names[number]
        self.before = upload.settings.get("files", {}).get(self.name, {})
        self.reports = [report for report in upload.report.get("files", []) if report["name"] == self.name]
        super().__init__(data, prefix=f"f{number}", initial=self._initial(upload.settings | self.before))
        self.has_answers = bool(self._reported("answers"))
        self.has_votes = bool(self._reported("votes"))
        self.asks_model = bool(self._reported("needs_model"))
        self.asks_whose = bool(self._reported("voters_unclear"))
        self.excluded_voters = self._reported("excluded_voters")
        self.variables = ["{{" + name + "}}" for name in self._reported("variables") or ()]
        # The question stays once it is answered, since the answer may be wrong too.
        self.asks_encoding = bool(self._reported("encoding_unclear") or self.initial.get("encoding"))
        self.encoding_label = label_of(self._reported("encoding") or "")
        self.asks_prompts = self._offer_prompt_files(upload.report.get("prompt_files", []))
        self._column_fields: dict[str, str] = {}  # One for each name, which sheets may share.
        self.lacks_menus = False
        self._add_column_fields(MOST_MENUS // len(upload.names))

    def _add_column_fields(self, room: int) -> None:
        """Once there is no room, only the columns that are read, asked about or already chosen get a menu."""
        for report in self.reports:
            for column in report["columns"]:
                name = column["name"]
                role = "" if name in report.get("undecided", ()) else column["role"]
                is_needed = role != Role.IGNORE or name in self.before.get("columns", {})
                if is_needed or len(self._column_fields) < room:
                    self._add_column_field(name, role)
                elif name not in self._column_fields:
                    self.lacks_menus = True

    def _offer_prompt_files(self, offers: list[dict[str, str]]) -> bool:
        if not offers or not self._reported("has_bare_ids"):
            return False
        self.fields["prompts_from"] = forms.ChoiceField(
            label="Which file’s prompts do these ids mean?",
            choices=[(offer["name"], str(Offer(**offer))) for offer in offers],
            required=False,
            widget=forms.RadioSelect,
        )
        return True

    def _reported(self, key: str) -> Any:
        """From the first of the file's sheets that has any."""
        return next((report[key] for report in self.reports if report.get(key)), None)

    def _initial(self, chosen: dict[str, Any]) -> dict[str, Any]:
        judge = chosen.get("judge") or self._reported("judge") or ""
        whose = "judge" if judge else ""
        if chosen.get("people"):
            whose = "people"
        return chosen | {"judge": judge, "whose": whose}

    def _add_column_field(self, name: str, found_role: str) -> None:
        if name in self._column_fields:
            return
        role = self.before.get("columns", {}).get(name, found_role)
        choices = ROLES if role else [("", "Choose…"), *ROLES]
        field = forms.ChoiceField(choices=choices, initial=role, required=False, widget=RoleSelect)
        field.widget.attrs["aria-label"] = f"What “{name}” holds"
        field_name = f"c{len(self._column_fields)}"
        self._column_fields[name] = field_name
        self.fields[field_name] = field

    def has_more_choices(self) -> bool:
        """Any that apply to this file and are not asked outright."""
        can_name_model = self.has_answers and not self.asks_model
        can_say_whose = self.has_votes and not self.asks_whose
        return can_name_model or can_say_whose or not self.asks_encoding

    def tables(self) -> list[dict[str, Any]]:
        """Each sheet's report, with a field for every column that no earlier sheet has."""
        unshown = dict(self._column_fields)
        tables = []
        for report in self.reports:
            names = [column["name"] for column in report["columns"]]
            heads = [(name, self._take(unshown, name)) for name in names]
            tables.append(report | {"heads": heads})
        return tables

    def _take(self, unshown: dict[str, str], name: str) -> forms.BoundField | None:
        return self[unshown.pop(name)] if name in unshown else None

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("judge") and not given.get("whose"):
            given["whose"] = "judge"
        if given.get("whose") == "judge" and not given.get("judge"):
            self.add_error("judge", "Name the model that cast the votes.")

    def settings(self) -> dict[str, Any]:
        """Only what the admin has changed, so that the rest is still recognised afresh."""
        given = self.cleaned_data
        changed = set(self.changed_data)
        settings = self.before | {name: given[name] for name in changed & _PLAIN_CHOICES}
        if changed & {"whose", "judge"}:
            by_people = given["whose"] == "people"
            settings |= {"people": by_people, "judge": "" if by_people else given["judge"]}
        if "encoding" in changed:  # The columns may now be spelt differently.
            return settings | {"columns": {}}
        fields = self._column_fields.items()
        columns = {name: given[field] for name, field in fields if field in changed and given[field]}
        if not columns:
            return settings
        # A role that a column has just been given is no longer another's, unless several can have it.
        moved = set(columns.values()) - {Role.IGNORE, Role.MODEL_ANSWERS, Role.VOTER_VOTES, Role.VARIABLE}
        earlier = {name: role for name, role in self.before.get("columns", {}).items() if role not in moved}
        return settings | {"columns": earlier | self._others_of_their_kind(columns) | columns}

    def _others_of_their_kind(self, columns: dict[str, str]) -> dict[str, str]:
        """Naming one model's or voter's column turns off the search for others, so those on show are named too."""
        named = {Role.MODEL_ANSWERS, Role.VOTER_VOTES} & set(columns.values())
        roles = {name: self.cleaned_data[field] for name, field in self._column_fields.items()}
        return {name: role for name, role in roles.items() if role in named}
