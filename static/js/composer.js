// The box for a task or a follow-up. It is emptied only once the server has the message.

{
  const form = document.getElementById("composer");
  if (form) setUp(form);

  function setUp(form) {
    const { prompt: box, file: picker } = form.elements;
    const alert = form.querySelector("[role=alert]");
    const chip = form.querySelector(".attached");
    let sent = "";

    const warn = (text) => Object.assign(alert, { textContent: text, hidden: !text });

    function showFile() {
      const [file] = picker.files;
      if (file?.size > picker.dataset.maxKb * 1024) {
        warn(`${file.name} is larger than ${picker.dataset.maxKb} KB. Paste the part that matters instead.`);
        picker.value = "";
      }
      chip.hidden = !picker.files.length;
      chip.textContent = file?.name ?? "";
      chip.ariaLabel = `Remove ${chip.textContent}`;
    }

    if (navigator.platform.startsWith("Mac")) form.querySelector("kbd").textContent = "⌘+Enter";

    box.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
      event.preventDefault();
      if (!event.repeat) form.requestSubmit();
    });

    picker.addEventListener("change", () => (warn(""), showFile()));
    chip.addEventListener("click", () => ((picker.value = ""), showFile(), box.focus()));
    form.addEventListener("dragover", (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      form.classList.add("dropping");
    });
    form.addEventListener("dragleave", () => form.classList.remove("dropping"));
    form.addEventListener("drop", (event) => {
      const { files } = event.dataTransfer;
      if (!files.length) return;
      event.preventDefault();
      form.classList.remove("dropping");
      warn(files.length > 1 ? "Attach one file at a time." : "");
      if (files.length === 1) picker.files = files;
      showFile();
    });

    document.addEventListener("click", ({ target }) => {
      if (!target.matches("[data-edit]")) return;
      if (!box.value.includes(target.dataset.edit)) box.value = [target.dataset.edit, box.value].join("\n\n").trimEnd();
      drafts.keep(box);
      box.focus();
    });

    form.addEventListener("htmx:beforeSend", () => (sent = box.value));
    document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
      if (detail.xhr.status >= 400) return;
      if (detail.requestConfig.verb === "post" || alert.dataset.waiting) warn("");
      delete alert.dataset.waiting;
      if (detail.elt !== form) return;
      // The box outlives this message, and the same words may be meant again.
      form.elements.key.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
      // Whatever was typed since stays.
      if (box.value.startsWith(sent)) box.value = box.value.slice(sent.length);
      picker.value = "";
      showFile();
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
