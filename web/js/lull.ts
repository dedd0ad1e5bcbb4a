/** Waits after a model has opened, so that chores do not take the cores from a report that is waiting to be labelled. */
export function lull(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, 300));
}
