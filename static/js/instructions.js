// The page of personal instructions: a wording that is not saved says so, and can be given up.

{
  const box = document.getElementById("text");
  const notice = document.getElementById("unsaved");
  const saved = notice.dataset.text;
  const showState = () => (notice.hidden = box.value.trim() === saved.trim());

  box.addEventListener("input", showState);
  box.addEventListener("draftrestored", showState);
  showState();

  notice.querySelector("button").addEventListener("click", () => {
    box.value = saved;
    drafts.keep(box);
    showState();
    box.focus();
  });

  // The page may be the reply to a form, which a reload or Back should not send again.
  history.replaceState(null, "");

  box.form.addEventListener("submit", ({ submitter }) => {
    if (submitter?.value === "reset") drafts.forget(box);
  });
}
