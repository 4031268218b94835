// Answers grow in place, so that a selection, the focus and a scrolled code block survive each update.

function growChildren(parent, fresh) {
  const [olds, news] = [[...parent.childNodes], [...fresh.childNodes]];
  news.forEach((node, index) => (olds[index] ? grow(olds[index], node) : parent.append(node)));
  for (const surplus of olds.slice(news.length)) surplus.remove();
}

function grow(old, fresh) {
  if (old instanceof HTMLDetailsElement && fresh instanceof HTMLDetailsElement) fresh.open = old.open;
  if (old.isEqualNode(fresh)) return;
  if (old instanceof Text && fresh instanceof Text && fresh.data.startsWith(old.data)) {
    old.appendData(fresh.data.slice(old.length));
  } else if (old instanceof Element && old.cloneNode().isEqualNode(fresh.cloneNode())) {
    growChildren(old, fresh);
  } else {
    old.replaceWith(fresh);
  }
}

htmx.defineExtension("grow", {
  handleSwap(style, target, fragment) {
    if (style !== "grow") return false;
    growChildren(target, fragment);
    return true;
  },
});

// After a follow-up, bring it to the top with room for its answers. After anything else, stay in place.
document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.requestConfig.verb !== "post") return;
  if (detail.requestConfig.elt.id === "composer") {
    document.getElementById("live")?.classList.add("roomy");
    [...document.querySelectorAll(".asked")].at(-1)?.scrollIntoView();
    document.getElementById("message")?.focus({ preventScroll: true });
  } else {
    document.getElementById("booth").focus({ preventScroll: true });
  }
});
