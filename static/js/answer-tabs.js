// On a phone the two answers are tabs, and no vote is taken before both have been on the screen.

{
  const phone = matchMedia("screen and (max-width: 44rem)"); // As in voting.css.
  const SIDES = ["left", "right"];
  const TAB_KEYS = { ArrowLeft: "other", ArrowRight: "other", Home: "left", End: "right" };
  const LEAST_PIXELS_SEEN = 100; // Its heading and a line or two.
  let pair = { key: null };

  const booth = () => document.getElementById("booth");
  const tablist = () => document.querySelector(".answer-tabs");
  const tabOf = (side) => document.getElementById(`tab-${side}`);
  const otherSide = () => SIDES.find((side) => side !== pair.side);
  const answersOf = (side) => [...booth().querySelectorAll(`.answer.${side}`)];
  const lastAnswer = (side) => answersOf(side).at(-1);
  const unseenSide = () => (phone.matches ? [pair.side, otherSide()].find((side) => !pair.seen.has(side)) : null);

  // A new ballot starts afresh, and so does a new turn of a conversation.
  function notePair() {
    const key = `${booth().dataset.ballot}:${booth().querySelectorAll(".asked").length}`;
    if (key !== pair.key) pair = { key, side: "left", seen: new Set(), scrolledTo: {} };
  }

  function isOnScreen(answer) {
    const box = answer?.getBoundingClientRect();
    if (!box?.height) return false;
    const bar = booth().querySelector(".dock, .verdict")?.getBoundingClientRect();
    const bottom = Math.min(box.bottom, bar?.top ?? Infinity, innerHeight);
    return bottom - Math.max(box.top, 0) >= Math.min(LEAST_PIXELS_SEEN, box.height / 2);
  }

  function drawTabs() {
    tablist().hidden = !phone.matches;
    booth().dataset.showing = phone.matches ? pair.side : "both";
    for (const side of SIDES) {
      const tab = tabOf(side);
      tab.setAttribute("aria-selected", side === pair.side);
      tab.tabIndex = side === pair.side ? 0 : -1;
    }
    // An own task's answers grow in place only while their elements are as the server sent them.
    if (!booth().querySelector(".writing")) markPanel();
  }

  function markPanel() {
    const panel = lastAnswer(pair.side)?.parentElement;
    if (!panel) return;
    panel.id = "answer-panel";
    panel.role = phone.matches ? "tabpanel" : null;
    panel.ariaLabel = phone.matches ? tabOf(pair.side).textContent.trim() : null;
    for (const side of SIDES) tabOf(side).setAttribute("aria-controls", panel.id);
  }

  function drawChoices() {
    const form = booth().querySelector("form.verdict");
    if (!form) return; // The answers are unfinished, or the vote is cast.
    for (const side of SIDES) {
      if (isOnScreen(lastAnswer(side))) pair.seen.add(side);
    }
    const unseen = unseenSide();
    const wanted = unseen === pair.side ? "this" : unseen;
    for (const hint of form.querySelectorAll("[data-unseen]")) hint.hidden = hint.dataset.unseen !== wanted;
    for (const button of form.querySelectorAll(".choices button")) {
      button.ariaDisabled = unseen ? "true" : null;
      if (unseen) button.setAttribute("aria-describedby", "unseen");
      else button.removeAttribute("aria-describedby");
    }
  }

  function draw() {
    if (!tablist()) return;
    notePair();
    drawTabs();
    drawChoices();
  }

  // In an own task, the earlier turns have been read already.
  const firstToRead = (side) => answersOf(side).at(booth().matches(".battle") ? -1 : 0);
  const distanceTo = (answer) => (answer ? answer.getBoundingClientRect().top - tablist().offsetHeight : 0);

  // Each answer keeps its own place, for those who go to and fro.
  function show(side) {
    if (side === pair.side) return;
    pair.scrolledTo[pair.side] = scrollY;
    pair.side = side;
    drawTabs();
    if (side in pair.scrolledTo) scrollTo(0, pair.scrolledTo[side]);
    else scrollBy(0, Math.min(0, distanceTo(firstToRead(side))));
    drawChoices();
  }

  function showUnseen() {
    const side = unseenSide();
    const answer = side === pair.side ? lastAnswer(side) : firstToRead(side);
    show(side);
    scrollBy(0, distanceTo(answer));
    drawChoices();
    tabOf(side).focus({ preventScroll: true });
  }

  // On the window, so as to come before voting.js. A shortcut key clicks its button, and so ends here too.
  addEventListener(
    "click",
    (event) => {
      const tab = event.target.closest(".answer-tabs [role=tab]");
      if (tab) return show(tab.dataset.side);
      if (event.target.closest("[data-unseen] button")) return showUnseen();
      if (!event.target.closest(".choices [aria-disabled=true]")) return;
      event.preventDefault();
      event.stopPropagation();
      booth().querySelector("[data-unseen]:not([hidden]) button").focus();
    },
    true,
  );

  document.addEventListener("keydown", (event) => {
    const wanted = TAB_KEYS[event.key];
    if (!wanted || event.altKey || event.metaKey || !event.target.closest(".answer-tabs")) return;
    event.preventDefault();
    show(wanted === "other" ? otherSide() : wanted);
    tabOf(pair.side).focus({ preventScroll: true });
  });

  for (const change of ["scroll", "resize"]) addEventListener(change, () => tablist() && drawChoices());
  for (const arrival of ["htmx:afterSwap", "htmx:afterSettle"]) document.addEventListener(arrival, draw);
  document.addEventListener("toggle", draw, true); // "Say why" may have covered the answer.
  phone.addEventListener("change", draw);
  draw();
}
