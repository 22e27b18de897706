// Keeps the end of the conversation in view, until the user scrolls up.

import { find } from "./dom.js";

const NEAR_PIXELS = 32;
const scroller = find("div", "scroller");
const latest = find("button", "latest");
let following = true;
let lastTop = 0;

export function followEnd() {
  following = true;
  latest.hidden = true;
  scroller.scrollTop = scroller.scrollHeight;
  lastTop = scroller.scrollTop;
}

scroller.onscroll = () => {
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  // Growth alone can leave the view short of the end, so only a move upwards lets go.
  if (scrollHeight - scrollTop - clientHeight < NEAR_PIXELS) following = true;
  else if (scrollTop < lastTop) following = false;
  lastTop = scrollTop;
  latest.hidden = following;
};
// What the user unfolds must not slide away.
scroller.addEventListener("click", ({ target }) => {
  const details = target instanceof Element && target.closest("summary")?.closest("details");
  if (details && !details.open) following = false;
});
latest.onclick = followEnd;

const observer = new ResizeObserver(() => following && followEnd());
observer.observe(scroller);
observer.observe(find("div", "transcript"));
