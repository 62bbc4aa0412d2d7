/**
 * Runs the work one at a time. Calls made meanwhile are answered by one more run, which sees the latest state.
 * @param {() => Promise<unknown>} work
 */
export function coalesce(work) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}
