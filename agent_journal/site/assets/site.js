"use strict";

// This runs before the first paint, so that what needs scripts does not make the page jump.
document.documentElement.classList.add("scripts");

document.addEventListener("keydown", (event) => {
  const query = document.getElementById("query");
  const isTyping = event.target.matches("input, select");
  if (event.key === "/" && query && !isTyping && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    query.focus();
    query.select();
  }
});
