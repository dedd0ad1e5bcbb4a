/** Runs in the page: the time from setting a control to the first frame in which `watched` has changed. */
export async function respond([control, value, watched]) {
  const read = () => document.querySelector(watched)?.textContent;
  const [element, before, start] = [document.querySelector(control), read(), performance.now()];
  element.value = value;
  element.dispatchEvent(new Event(element.tagName === "SELECT" ? "change" : "input", { bubbles: true }));
  do await new Promise(requestAnimationFrame);
  while (read() === before);
  await new Promise((painted) => setTimeout(painted));
  return performance.now() - start;
}
