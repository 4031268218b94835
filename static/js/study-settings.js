// A study is for everyone or for those who are chosen, so choosing one side clears the other.
// Among many people, they are chosen by address in a text box.

document.addEventListener("input", ({ target }) => {
  const isTyped = target.type === "textarea";
  if (isTyped ? !target.value.trim() : !target.checked) return;
  const chosen = target.form.querySelectorAll("[name=groups], [name=people], [name=people_by_address]");
  if (target.name === "everyone") chosen.forEach(clearChoice);
  else if ([...chosen].includes(target)) target.form.elements.everyone.checked = false;
});

function clearChoice(box) {
  if (box.type === "textarea") box.value = "";
  else box.checked = false;
}
