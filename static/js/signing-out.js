// The next person at this computer must not find what drafts.js has kept.

document.getElementById("sign-out").addEventListener("submit", () => {
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith("draft:")) sessionStorage.removeItem(key);
  }
});
