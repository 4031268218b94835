// The voting page's keys. A key acts only when it can mean nothing else.

{
  const TEXT_FIELDS = "textarea, select, input:not([type=checkbox], [type=radio]), [contenteditable]";
  const CONTROLS = "a, button, input, summary";
  const TYPING_PAUSE_MS = 1000;
  let lastTypedAt = -Infinity;

  // Keys that follow typed text without a pause are more of it, even if its box has gone meanwhile.
  const isMidText = () => performance.now() - lastTypedAt < TYPING_PAUSE_MS;
  const noteTyping = () => (lastTypedAt = performance.now());
  const endTyping = () => (lastTypedAt = -Infinity);

  const isComposing = (event) => event.isComposing || event.keyCode === 229 || event.key === "Dead";
  const isCharacter = (event) => [...event.key].length === 1 && event.key !== " ";
  const hasCommandKey = (event) => event.ctrlKey || event.metaKey || event.altKey;

  // From the opening of "Say why" until Escape, letters go to the comment wherever the focus is.
  const explainingForm = () => document.querySelector(".verdict.explaining");

  function focusComment(form) {
    const { comment } = form.elements;
    comment.closest("details").open = true;
    comment.focus();
    comment.setSelectionRange(comment.value.length, comment.value.length);
  }

  function scrollsSideways(node) {
    for (let element = node; element; element = element.parentElement) {
      const isWider = element.scrollWidth > element.clientWidth;
      if (isWider && /auto|scroll/.test(getComputedStyle(element).overflowX)) return true;
    }
    return document.documentElement.scrollWidth > document.documentElement.clientWidth;
  }

  function arrowsAreInUse(target) {
    const { anchorNode, isCollapsed } = getSelection();
    return target.closest(CONTROLS) || !isCollapsed || scrollsSideways(target) || scrollsSideways(anchorNode);
  }

  function controlFor(event) {
    if (event.shiftKey || isComposing(event) || event.getModifierState("AltGraph")) return null;
    if (event.key.startsWith("Arrow") && arrowsAreInUse(event.target)) return null;
    const keysOf = (control) => control.getAttribute("aria-keyshortcuts").toLowerCase().split(" ");
    const controls = [...document.querySelectorAll("#booth [aria-keyshortcuts]")];
    return controls.find((control) => keysOf(control).includes(event.key.toLowerCase()));
  }

  function pressEnterOrSpace(event) {
    const { target } = event;
    if (!target.closest("#booth")) return;
    if (target.matches(".verdict [type=checkbox]") && event.key === "Enter") {
      event.preventDefault(); // A browser would press the form's first button.
      if (!event.repeat) target.click();
    } else if (event.repeat && target.matches("button")) {
      event.preventDefault();
    } else if (isMidText()) {
      noteTyping();
      if (target.matches("button")) event.preventDefault();
    }
  }

  function pressEscape() {
    endTyping();
    const form = explainingForm();
    if (!form?.querySelector("[aria-keyshortcuts]")) return;
    form.classList.remove("explaining");
    document.getElementById("booth").focus({ preventScroll: true });
  }

  function pressShortcut(event) {
    const control = isMidText() ? null : controlFor(event);
    if (!control) return isCharacter(event) && noteTyping();
    event.preventDefault();
    if (!control.matches("summary")) return control.click();
    noteTyping(); // A vote may be on its way, and take this box with it.
    focusComment(control.closest("form"));
  }

  document.addEventListener("keydown", (event) => {
    if (event.key === "Tab") return endTyping();
    if (event.key === "Escape") return isComposing(event) || pressEscape();
    if (event.target.closest(TEXT_FIELDS)) return noteTyping();
    if (event.key === "Enter" || event.key === " ") return pressEnterOrSpace(event);
    if (event.repeat || hasCommandKey(event)) return;
    const form = explainingForm();
    if (!form) return pressShortcut(event);
    if (isCharacter(event) || isComposing(event)) focusComment(form);
  });

  document.addEventListener("click", ({ target }) => {
    endTyping();
    const why = target.closest(".verdict summary")?.parentElement;
    why?.closest("form").classList.toggle("explaining", !why.open);
  });

  for (const sign of ["focusin", "draftrestored"]) {
    document.addEventListener(sign, ({ target }) => {
      if (!target.matches(".verdict details :is(input, textarea)")) return;
      target.closest("details").open = true;
      target.form.classList.add("explaining");
    });
  }
}
