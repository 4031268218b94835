"""Plain against prompted, judged by a language model and a reward model, all from an admin's browser."""

from dataclasses import dataclass

from playwright.sync_api import expect

from scenes.browser import join

PROFILES = ({"Length": "Concise"}, {"Expertise": "Simple", "Tone": "Friendly"})
ANSWER_TOKENS = 48  # A prompt and its answer must fit the 512 tokens that a small scorer reads.
PATIENCE_MS = 30 * 60_000
BASELINE, SCORER = "Plain", "Scorer"


@dataclass
class Admin:
    page: object
    setup_url: str = ""

    def press(self, name):
        self.page.get_by_role("button", name=name).click()

    def open(self, link):
        self.page.goto(self.setup_url)
        self.page.locator("#advanced > summary").click()
        self.page.get_by_role("link", name=link).first.click()

    def fill(self, fields):
        for label, value in fields.items():
            self.page.get_by_label(label).first.fill(str(value))

    def connect(self, link, target, name):
        self.open(link)
        self.page.get_by_label("Provider").select_option("llamacpp")
        self.fill({"Base URL": target.base_url, "Model id": target.model})
        self.page.locator("#id_name").fill(name)

    def wait_for(self, text):
        expect(self.page.get_by_text(text)).to_be_visible(timeout=PATIENCE_MS)

    def judge(self, models, verdicts):
        """Save the judge in hand and run it against the baseline. Returns what its page then says."""
        self.press("Add judge")
        self.page.get_by_label("Baseline").select_option(label=BASELINE)
        self.page.get_by_text("Fewer models or prompts").click()
        for model in models:
            self.page.get_by_label(model, exact=True).check()
        expect(self.page.locator("#plan [name=models]")).to_have_count(len(models))
        expect(self.page.locator("#plan .lead")).to_contain_text(f"{verdicts} verdict")
        self.press("Start judging")
        done = self.page.get_by_text("Every pair here has been judged").or_(self.page.get_by_text("Retry failures"))
        expect(done).to_be_visible(timeout=PATIENCE_MS)
        return self.page.locator("main").inner_text()


def run_protocol(palate, page, prompts, *, writer, judge, scorer):
    """`prompts` are JSON lines, and the rest are Targets. Returns each judge's page as text, by the judge's name."""
    admin = Admin(join(page, palate.serve().first_admin_link(), email="admin@example.org"))
    _upload(admin, palate, prompts)
    variants = _generate(admin, writer)
    pages = {}
    for variant, profile in zip(variants, PROFILES, strict=True):
        name = variant.replace(BASELINE, "Judge")
        admin.connect("Add a language-model judge", judge, name)
        page.get_by_label("Judge by").select_option(label=_name(profile))
        page.get_by_text("Settings", exact=True).click()
        admin.fill({"Temperature": 0, "Token cap": 40})
        pages[name] = admin.judge([variant], len(prompts) * len(profile))
    admin.connect("Add a reward model", scorer, SCORER)
    page.get_by_label("Scoring route").select_option("rerank")
    admin.press("Test connection")
    admin.wait_for("It scored a right answer")
    pages[SCORER] = admin.judge(variants, len(prompts) * len(variants))
    return pages


def _name(profile):
    return ", ".join(f"{dimension}: {end.lower()}" for dimension, end in profile.items())


def _upload(admin, palate, prompts):
    admin.page.goto(f"{palate.url}/new-study/")
    admin.page.locator("#id_name").fill("Koala")
    admin.press("Create")
    admin.setup_url = f"{palate.url}/studies/koala/setup/"
    admin.open("Upload")
    file = {"name": "koala.jsonl", "mimeType": "application/json", "buffer": "\n".join(prompts).encode()}
    admin.page.locator("[type=file]").set_input_files(file)
    admin.press("Preview")
    admin.page.get_by_role("button", name="Import", exact=True).click()
    admin.wait_for(f"Added {len(prompts)} prompts")


def _generate(admin, writer):
    """Returns the names of the prompted variants."""
    admin.connect("Add a live model", writer, BASELINE)
    admin.page.get_by_text("System prompt and settings").click()
    admin.fill({"Temperature": 0, "Token cap": ANSWER_TOKENS})
    admin.press("Add model")
    admin.wait_for(f"Added {BASELINE}.")
    variants = [f"{BASELINE} ({', '.join(profile.values()).lower()})" for profile in PROFILES]
    for profile, variant in zip(PROFILES, variants, strict=True):
        admin.open("preference profile")
        for dimension, end in profile.items():
            admin.page.get_by_label(dimension).select_option(label=end)
        admin.press("Add profile")
        admin.page.get_by_role("row", name=_name(profile)).get_by_role("link", name="Add a prompted variant").click()
        admin.press("Add variant")
        admin.wait_for(f"Added {variant}.")
    admin.open("Generate missing answers")
    admin.press("Generate")
    admin.wait_for("Every live model has answered every prompt")
    return variants


def win_rates(palate, *options):
    return palate.json("winrate", "--study", "koala", "--baseline", BASELINE, *options)
