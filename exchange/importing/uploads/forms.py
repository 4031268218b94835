"""The forms for sending files, and for correcting how each was understood."""

from typing import Any

from django import forms
from django.core.files import File
from django.core.files.base import ContentFile

from exchange.models import Upload
from exchange.readers import Role

ROLES = [(role.value, role.label) for role in Role]
ENCODINGS = {
    "": "Detect it",
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European (Windows-1250)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}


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
        pasted = [ContentFile(text.encode(), name="Pasted text")] if text.strip() else []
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
    encoding = forms.ChoiceField(label="Text encoding", choices=list(ENCODINGS.items()), required=False)

    def __init__(self, upload: Upload, number: int, data: Any) -> None:
        self.name = upload.names[number]
        self.before = upload.settings.get("files", {}).get(self.name, {})
        self.reports = [report for report in upload.report.get("files", []) if report["name"] == self.name]
        chosen = upload.settings | self.before
        judge = chosen.get("judge") or next(filter(None, (report.get("judge") for report in self.reports)), "")
        initial = {**chosen, "judge": judge, "whose": "people" if chosen.get("people") else "judge" if judge else ""}
        super().__init__(data, prefix=f"f{number}", initial=initial)
        self.has_answers = any(report["answers"] for report in self.reports)
        self.has_votes = any(report["votes"] for report in self.reports)
        self.asks_model = any(report["needs_model"] for report in self.reports)
        self.asks_whose = any(report["voters_unclear"] for report in self.reports)
        self._column_fields: dict[str, str] = {}  # One for each name, which sheets may share.
        for column in (column for report in self.reports for column in report["columns"]):
            if column["name"] not in self._column_fields:
                self._column_fields[column["name"]] = field = f"c{len(self._column_fields)}"
                role = self.before.get("columns", {}).get(column["name"], column["role"])
                self.fields[field] = forms.ChoiceField(choices=ROLES, initial=role, required=False)
                self.fields[field].widget.attrs["aria-label"] = f"What “{column['name']}” holds"

    def tables(self) -> list[dict[str, Any]]:
        """Each sheet's report, with a field for every column that no earlier sheet has."""
        unshown = dict(self._column_fields)
        return [
            report | {"heads": [(column["name"], self._take(unshown, column["name"])) for column in report["columns"]]}
            for report in self.reports
        ]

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
        given, changed = self.cleaned_data, set(self.changed_data)
        settings = self.before | {name: given[name] for name in changed & {"model", "encoding"}}
        if changed & {"whose", "judge"}:
            by_people = given["whose"] == "people"
            settings |= {"people": by_people, "judge": "" if by_people else given["judge"]}
        if "encoding" in changed:  # The columns may now be spelt differently.
            return settings | {"columns": {}}
        columns = {name: given[f] for name, f in self._column_fields.items() if f in changed and given[f]}
        # A role that a column has just been given is no longer another's, unless several can have it.
        moved = set(columns.values()) - {Role.IGNORE, Role.MODEL_ANSWERS}
        earlier = {name: role for name, role in self.before.get("columns", {}).items() if role not in moved}
        return settings | {"columns": earlier | self._other_models(columns) | columns} if columns else settings

    def _other_models(self, columns: dict[str, str]) -> dict[str, str]:
        """Naming one column of answers turns off the search for the others, so those on show are named too."""
        if Role.MODEL_ANSWERS not in columns.values():
            return {}
        roles = {name: self.cleaned_data[field] for name, field in self._column_fields.items()}
        return {name: role for name, role in roles.items() if role == Role.MODEL_ANSWERS}
