"""The forms for sending files, and for correcting how each was understood."""

from typing import Any

from django import forms
from django.core.files import File
from django.core.files.base import ContentFile

from exchange.models import Upload
from exchange.readers import Role
from studies.decoding import ENCODING_LABELS, label_of

ROLES = [(role.value, role.label) for role in Role]
ENCODINGS = [("", "Detect it"), *ENCODING_LABELS.items()]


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
        # The question stays once it is answered, since the answer may be wrong too.
        self.asks_encoding = bool(self._reported("encoding_unclear") or self.initial.get("encoding"))
        self.encoding_label = label_of(self._reported("encoding") or "")
        self._column_fields: dict[str, str] = {}  # One for each name, which sheets may share.
        for report in self.reports:
            for column in report["columns"]:
                self._add_column_field(column["name"], column["role"])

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
        field = forms.ChoiceField(choices=ROLES, initial=role, required=False)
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
        settings = self.before | {name: given[name] for name in changed & {"model", "encoding", "keep_exclusions"}}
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
        moved = set(columns.values()) - {Role.IGNORE, Role.MODEL_ANSWERS}
        earlier = {name: role for name, role in self.before.get("columns", {}).items() if role not in moved}
        return settings | {"columns": earlier | self._other_models(columns) | columns}

    def _other_models(self, columns: dict[str, str]) -> dict[str, str]:
        """Naming one column of answers turns off the search for the others, so those on show are named too."""
        if Role.MODEL_ANSWERS not in columns.values():
            return {}
        roles = {name: self.cleaned_data[field] for name, field in self._column_fields.items()}
        return {name: role for name, role in roles.items() if role == Role.MODEL_ANSWERS}
