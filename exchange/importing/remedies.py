"""What to do about each of the readers' errors and warnings, in the words of each way to import."""

from exchange.readers import Code, Remedies

ON_THE_PAGE: Remedies = {
    Code.ENCODING_UNKNOWN: "If it is text, choose its encoding below, or save it as UTF-8.",
    Code.ENCODING_GUESSED: "If letters look wrong, choose another encoding below.",
    Code.COLUMNS_UNCLEAR: "You can pick below what each column holds.",
    Code.MODEL_UNNAMED: "Say below which model wrote the answers.",
    Code.IDS_SHARED: "Say below which file’s prompts are meant.",
    Code.VOTERS_UNNAMED: "If a model cast them, say so below.",
    Code.EXCLUSIONS_DROPPED: "To leave them out here too, tick “Keep the exclusions” below.",
    Code.VARIABLES_UNFILLED: "To put each row’s values in their place, tick “Fill in the variables” below.",
}
ON_THE_COMMAND_LINE: Remedies = {
    Code.ENCODING_UNKNOWN: "If it is text, name its encoding with --encoding, or save it as UTF-8.",
    Code.ENCODING_GUESSED: "If letters look wrong, name another encoding with --encoding.",
    Code.COLUMNS_UNCLEAR: "You can say what a column holds with --map COLUMN=ROLE.",
    Code.MODEL_UNNAMED: "Say which model wrote the answers with --model.",
    Code.IDS_SHARED: "Say which file's prompts are meant with --prompts-from FILE.",
    Code.VOTERS_UNNAMED: "If a model cast them, use --judge.",
    Code.EXCLUSIONS_DROPPED: "To leave them out here too, import the file with --keep-exclusions.",
    Code.VARIABLES_UNFILLED: "To put each row's values in their place, use --fill-variables.",
}
IN_THE_API: Remedies = {
    Code.ENCODING_UNKNOWN: "If it is text, name its encoding in the field 'encoding', or save it as UTF-8.",
    Code.ENCODING_GUESSED: "If letters look wrong, name another encoding in the field 'encoding'.",
    Code.COLUMNS_UNCLEAR: "You can say what a column holds in the field 'map', as COLUMN=ROLE.",
    Code.MODEL_UNNAMED: "Say which model wrote the answers in the field 'model'.",
    Code.IDS_SHARED: "Say which file's prompts are meant in the field 'prompts_from'.",
    Code.VOTERS_UNNAMED: "If a model cast them, name it in the field 'judge'.",
    Code.EXCLUSIONS_DROPPED: "To leave them out here too, send the file with the field 'keep_exclusions' true.",
    Code.VARIABLES_UNFILLED: "To put each row's values in their place, send the field 'fill_variables' true.",
}
