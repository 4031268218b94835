// A study is for everyone or for those who are ticked, so ticking one side clears the other.

document.addEventListener("change", ({ target }) => {
  if (!target.checked) return;
  const chosen = target.form.querySelectorAll("[name=groups], [name=people]");
  if (target.name === "everyone") for (const box of chosen) box.checked = false;
  else if ([...chosen].includes(target)) target.form.elements.everyone.checked = false;
});
