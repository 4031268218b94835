// The box for a task or a follow-up. It is emptied only once the server has the message.

{
  const form = document.getElementById("composer");
  if (form) setUp(form);

  function setUp(form) {
    const box = form.elements.prompt;
    const alert = form.querySelector("[role=alert]");
    const picker = form.querySelector(".picker");
    let sent = "";
    let sentFiles = [];

    function warn(text) {
      Object.assign(alert, { textContent: text, hidden: !text });
      if (text) alert.scrollIntoView({ block: "nearest" }); // A list of files can put it far from the button.
    }

    if (navigator.platform.startsWith("Mac")) form.querySelector("kbd").textContent = "⌘+Enter";

    box.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
      event.preventDefault();
      if (!event.repeat) form.requestSubmit();
    });

    // A system prompt that comes back after a reload must not apply unseen.
    form.addEventListener("draftrestored", ({ target }) => target.closest("details")?.setAttribute("open", ""));

    document.addEventListener("click", ({ target }) => {
      if (!target.matches("[data-edit]")) return;
      if (!box.value.includes(target.dataset.edit)) box.value = [target.dataset.edit, box.value].join("\n\n").trimEnd();
      drafts.keep(box);
      pickers.show(picker, target.dataset.files.split(" "));
      box.focus();
    });

    form.addEventListener("htmx:beforeSend", () => {
      sent = box.value;
      sentFiles = pickers.idsOf(picker);
    });
    document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
      if (detail.xhr.status >= 400) return;
      if (detail.requestConfig.verb === "post" || alert.dataset.waiting) warn("");
      delete alert.dataset.waiting;
      if (detail.elt !== form) return;
      // The box outlives this message, and the same words may be meant again.
      form.elements.key.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
      // Whatever was typed since stays.
      if (box.value.startsWith(sent)) box.value = box.value.slice(sent.length);
      pickers.forget(picker, sentFiles);
      for (const setting of form.querySelectorAll(".setting textarea")) drafts.forget(setting);
      drafts.keep(box);
    });

    for (const failure of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) {
      document.addEventListener(failure, ({ detail }) => {
        if (detail.elt.matches(".verdict")) return;
        const isPoll = detail.requestConfig.verb === "get";
        if (isPoll) alert.dataset.waiting = "yes";
        warn(explain(detail.xhr) + (isPoll ? " This page keeps trying." : ""));
      });
    }
  }
}
