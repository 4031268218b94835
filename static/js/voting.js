// Sending a vote, and what happens when that fails. The page works without this file, with page loads.

document.addEventListener(
  "click",
  (event) => {
    if (event.target.closest("#retry")) document.querySelector("[name=choice][aria-pressed=true]")?.click();
    const button = event.target.closest("#booth button[name=choice]");
    if (!button) return;
    // The next pair can arrive between the two halves of a double click, and must not get the second.
    if (event.detail > 1 || button.form.classList.contains("htmx-request")) return event.preventDefault();
    button.form.querySelector("[aria-pressed]")?.removeAttribute("aria-pressed");
    button.setAttribute("aria-pressed", "true");
  },
  true,
);

function explain(xhr) {
  if (xhr.status === 0) return "Palate could not be reached.";
  if (xhr.status === 401) return "You are signed out. Sign in from another tab first.";
  if (xhr.status === 404) return "This pair is no longer there: an admin has removed it, or the study.";
  if (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) return xhr.responseText;
  return `Palate had a problem (error ${xhr.status}).`;
}

for (const failure of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) {
  document.addEventListener(failure, ({ detail }) => {
    if (detail.elt.matches("#booth a[hx-get]")) return location.assign(detail.elt.href); // As a plain link would.
    const trouble = document.getElementById("trouble");
    if (!trouble || !detail.elt.matches("#booth form:not(.composer)")) return;
    const isGone = detail.xhr.status === 404;
    const choice = isGone ? null : detail.elt.querySelector("[aria-pressed=true]");
    const outcome = choice ? `Your choice, “${choice.dataset.label}”, is not saved yet.` : "That did not go through.";
    trouble.querySelector("span").textContent = `${outcome} ${explain(detail.xhr)}`;
    trouble.querySelector("button").hidden = !choice;
    trouble.querySelector("a").hidden = !isGone;
    trouble.hidden = false;
    // The vote may have arrived all the same, and what is typed from now on is then meant to replace its comment.
    const mayHaveArrived = detail.xhr.status === 0 || detail.xhr.status >= 500;
    if (choice && mayHaveArrived) detail.elt.elements.is_correction.value = "true";
  });
}

// A comment says when it nears its limit. `maxlength` would cut a pasted one without a word.
function showCommentLength({ target }) {
  if (!target.matches(".verdict textarea")) return;
  const limit = Number(target.dataset.limit);
  const length = [...target.value.trim()].length;
  const count = `${length.toLocaleString("en")} of ${limit.toLocaleString("en")} characters.`;
  const note = document.getElementById("comment-length");
  note.textContent = length > limit ? `${count} Shorten it before you choose.` : count;
  note.classList.toggle("too-long", length > limit);
  note.hidden = length < 0.9 * limit;
}

for (const change of ["input", "draftrestored"]) document.addEventListener(change, showCommentLength);

// Nothing can be typed while a vote is on its way, as the reply would take it away.
document.addEventListener("htmx:beforeSend", ({ detail }) => {
  if (detail.elt.matches(".verdict")) detail.elt.elements.comment.readOnly = true;
});
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.elt.matches(".verdict")) detail.elt.elements.comment.readOnly = false;
});

document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (!detail.elt.matches(".verdict") || detail.xhr.status >= 400) return;
  detail.elt.querySelectorAll("details [name]").forEach(drafts.forget);
});

// Signing in again in another tab replaces the token that this page was given.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/);
  if (token && detail.verb === "post") detail.parameters.csrfmiddlewaretoken = token[1];
});

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  const { verb, elt } = detail.requestConfig;
  if (detail.target.id !== "booth" || (verb !== "post" && !elt.matches(".pause a"))) return;
  if (detail.target.classList.contains("battle")) return; // A conversation keeps its place.
  const booth = document.getElementById("booth");
  booth.focus({ preventScroll: true });
  if (booth.dataset.ballot) booth.scrollIntoView(); // Long answers get the header's room too.
  else scrollTo(0, 0);
});
