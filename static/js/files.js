// Attaching files to a form by picker, drop or paste. Each is uploaded and read at once, so that its text can be
// checked before the form is sent. The form then carries only their ids.

const pickers = (() => {
  const POLL_MS = 400;
  const TRY_AGAIN_MS = 3000;
  const WAIT = "Wait until your files have been read.";
  const SIGNED_OUT = "You are signed out. Sign in from another tab, and your files will show here.";
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  const pickerOf = (element) => element.closest?.("form")?.querySelector(".picker");
  const noticeOf = (picker) => picker.querySelector(".picker-says");
  const itemsOf = (picker) => [...picker.querySelectorAll("ul > .picked")];
  const idsOf = (picker) => itemsOf(picker).map((item) => item.dataset.id).filter(Boolean);

  function say(picker, text) {
    const notice = Object.assign(noticeOf(picker), { textContent: text, hidden: !text });
    if (text) notice.scrollIntoView({ block: "nearest" });
  }

  // For a screen reader, and for a list that is longer than the window.
  function announce(item) {
    const picker = item.closest(".picker");
    if (!picker) return;
    const hasFailed = item.matches(".failed");
    const news = hasFailed ? item.querySelector("p").textContent : `${item.dataset.name} is attached.`;
    const note = item.querySelector(".file-note")?.textContent ?? "";
    picker.querySelector(".picker-news").textContent = `${news} ${note}`;
    if (hasFailed) item.scrollIntoView({ block: "nearest" });
    if (!picker.querySelector("ul > .reading") && noticeOf(picker).textContent === WAIT) say(picker, "");
  }

  function replace(item, fresh) {
    const hadFocus = item.contains(document.activeElement);
    item.replaceWith(fresh);
    if (hadFocus) fresh.querySelector(".remove").focus();
    if (!fresh.matches(".reading")) announce(fresh);
  }

  function draftKey(picker) {
    const { draft } = picker.closest("form").dataset;
    return draft && `${draft}:files`;
  }

  function keep(picker) {
    if (draftKey(picker)) sessionStorage.setItem(draftKey(picker), idsOf(picker).join(" "));
  }

  function post(picker, url, body = new FormData()) {
    body.set("csrfmiddlewaretoken", picker.closest("form").elements.csrfmiddlewaretoken.value);
    return fetch(url, { method: "POST", body });
  }

  function addItem(picker, name) {
    const item = picker.querySelector("template").content.firstElementChild.cloneNode(true);
    item.querySelector("strong").textContent = name;
    item.querySelector(".remove").ariaLabel = `Remove ${name}`;
    picker.querySelector("ul").append(item);
    return item;
  }

  function fail(item, text) {
    item.className = "picked failed";
    item.querySelector("p").textContent = text;
    announce(item);
  }

  async function itemFrom(reply) {
    const holder = document.createElement("template");
    holder.innerHTML = await reply.text();
    return holder.content.querySelector("li.picked[data-id]");
  }

  async function refusalIn(reply, name) {
    if (reply.ok) return `${name} was not attached, since you are signed out. Reload the page.`;
    if (reply.headers.get("Content-Type")?.startsWith("text/plain")) return reply.text();
    return `${name} was not attached: the server answered with status ${reply.status}.`;
  }

  async function upload(picker, file) {
    const item = addItem(picker, file.name);
    const { mostMb } = picker.dataset;
    if (file.size > mostMb * 2 ** 20) {
      return fail(item, `${file.name} is larger than ${mostMb} MB. Attach the part that matters instead.`);
    }
    const body = new FormData();
    body.set("file", file);
    try {
      const reply = await post(picker, picker.dataset.upload, body);
      const fresh = reply.ok && (await itemFrom(reply));
      if (!fresh) return fail(item, await refusalIn(reply, file.name));
      if (idsOf(picker).includes(fresh.dataset.id)) return item.remove(); // The same file again.
      if (!item.isConnected) return post(picker, fresh.dataset.discard); // It was removed on its way.
      replace(item, fresh);
      keep(picker);
      follow(picker, fresh);
    } catch {
      fail(item, `${file.name} was not uploaded. It may be a folder, or the connection was lost.`);
    }
  }

  // Asks for the item until its file has been read.
  async function follow(picker, item) {
    const url = picker.dataset.picked.replace(picker.dataset.anyId, item.dataset.id);
    while (item.isConnected && item.matches(".reading")) {
      const reply = await fetch(url).catch(() => null);
      if (reply?.status === 404) return fail(item, "This file is no longer there. Remove it, and attach it again.");
      const fresh = reply?.ok && (await itemFrom(reply));
      if (fresh && !fresh.matches(".reading")) {
        if (noticeOf(picker).textContent === SIGNED_OUT) say(picker, "");
        replace(item, fresh);
      } else {
        const isSignedOut = reply?.redirected && item.isConnected;
        if (isSignedOut && noticeOf(picker).textContent !== SIGNED_OUT) say(picker, SIGNED_OUT);
        await pause(fresh ? POLL_MS : TRY_AGAIN_MS);
      }
    }
  }

  function add(picker, files) {
    const { mostFiles } = picker.dataset;
    const room = Math.max(0, mostFiles - itemsOf(picker).length);
    const leftOut = files.slice(room).map((file) => file.name);
    say(picker, leftOut.length ? `A message can have ${mostFiles} files. Not attached: ${leftOut.join(", ")}.` : "");
    for (const file of files.slice(0, room)) upload(picker, file);
  }

  function show(picker, ids) {
    for (const id of ids.filter((each) => each && !idsOf(picker).includes(each))) {
      const item = addItem(picker, "File");
      item.dataset.id = id;
      follow(picker, item);
    }
    keep(picker);
  }

  function forget(picker, ids) {
    for (const item of itemsOf(picker)) if (ids.includes(item.dataset.id)) item.remove();
    tidyUp(picker);
  }

  function tidyUp(picker) {
    say(picker, "");
    picker.querySelector(".picker-news").textContent = "";
    keep(picker);
  }

  document.addEventListener("change", ({ target }) => {
    if (!target.matches(".attach input") || !pickerOf(target)) return;
    add(pickerOf(target), [...target.files]);
    target.value = "";
  });

  document.addEventListener("paste", (event) => {
    const picker = pickerOf(event.target) ?? (event.target === document.body && document.querySelector(".picker"));
    const { files, types } = event.clipboardData;
    // Word and Excel copy a picture of the text along with it.
    const isOfficeText = types.includes("text/plain") && types.includes("text/html");
    if (!picker || !files.length || isOfficeText) return;
    event.preventDefault();
    add(picker, [...files]);
  });

  // Anywhere on the page, as a near miss would make the browser open the file instead.
  const dropTarget = (event) => event.dataTransfer.types.includes("Files") && document.querySelector(".picker");
  const markDropping = (picker, isOver) => picker.closest("form").classList.toggle("dropping", isOver);

  document.addEventListener("dragover", (event) => {
    const picker = dropTarget(event);
    if (!picker) return;
    event.preventDefault();
    markDropping(picker, true);
  });
  document.addEventListener("dragleave", (event) => {
    const picker = dropTarget(event);
    if (picker && !event.relatedTarget) markDropping(picker, false);
  });
  document.addEventListener("drop", (event) => {
    const picker = dropTarget(event);
    if (!picker) return;
    event.preventDefault();
    markDropping(picker, false);
    add(picker, [...event.dataTransfer.files]);
  });

  document.addEventListener("click", ({ target }) => {
    if (!target.matches(".picked .remove")) return;
    const picker = pickerOf(target);
    const item = target.closest(".picked");
    if (item.dataset.discard) post(picker, item.dataset.discard).catch(() => {}); // Else it lapses within a day.
    item.remove();
    tidyUp(picker);
    picker.closest("form").querySelector(".attach input").focus();
  });

  function holdBackUnlessReady(event) {
    const picker = pickerOf(event.target);
    const unready = picker?.querySelector("ul > .picked:not(.ready)");
    if (!unready) return;
    event.preventDefault();
    event.stopPropagation();
    const hasFailed = unready.matches(".failed");
    say(picker, hasFailed ? "Remove the file that could not be read first." : WAIT);
  }
  document.addEventListener("submit", holdBackUnlessReady, { capture: true });

  document.addEventListener("DOMContentLoaded", () => {
    for (const picker of document.querySelectorAll(".picker")) {
      for (const item of itemsOf(picker)) follow(picker, item);
      if (draftKey(picker)) show(picker, sessionStorage.getItem(draftKey(picker))?.split(" ") ?? []);
    }
  });

  return { idsOf, show, forget };
})();
