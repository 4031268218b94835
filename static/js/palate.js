// Small conveniences that every page shares.

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  source.select();
  // The clipboard API exists only on HTTPS and localhost.
  if (navigator.clipboard) await navigator.clipboard.writeText(source.value);
  else document.execCommand("copy");
  button.dataset.label ??= button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
});

// A second click would abandon the first reply, and with it the cookie of someone who is signing in.
// The wait ends by itself, as the person may have stopped the page from loading.
const RESEND_AFTER_MS = 10_000;
let lastSent = null;

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  const values = new URLSearchParams(new FormData(form, event.submitter)).toString();
  const isCopy = lastSent?.form === form && lastSent.values === values;
  if (isCopy && event.timeStamp - lastSent.at < RESEND_AFTER_MS) return event.preventDefault();
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return event.preventDefault();
  lastSent = { form, values, at: event.timeStamp };
});

addEventListener("pageshow", ({ persisted }) => {
  lastSent = null;
  if (!persisted) return;
  // Back has brought the page as it was left, with filters set for the next one. Those that htmx applies are in step.
  for (const filters of document.querySelectorAll("form[method=get]:not([hx-get])")) filters.reset();
});

// On a phone the study's tabs scroll, and the current one may start out of sight.
const currentTab = document.querySelector(".site .tabs [aria-current]");
if (currentTab) {
  const row = currentTab.parentElement;
  row.scrollLeft = currentTab.offsetLeft - (row.clientWidth - currentTab.offsetWidth) / 2;
}
