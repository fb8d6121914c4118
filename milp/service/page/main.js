// The address names the jobs on show, so a reload or a shared link finds them again.

import { bringIntoSight, clearView, complain, element, notice } from "./common.js";
import { showComparison } from "./comparison.js";
import { setUpForm } from "./form.js";
import { setUpJob, showJob } from "./job.js";
import { refreshList, setUpList, untick } from "./list.js";
import { getPatiently } from "./server.js";

async function showAddress() {
  const ids = location.hash.slice(1).split(",").filter(Boolean);
  const signal = clearView(ids.length ? "Loading…" : undefined);
  complain(null);
  refreshList();
  if (!ids.length) return;
  bringIntoSight("view");
  try {
    await (ids.length > 1 ? showComparison(ids, signal) : showJob(ids[0], signal));
    refreshList();
  } catch (error) {
    if (signal.aborted) return;
    notice(error.status === 404 ? "This link names a job that is not here. It may have been removed." : error.message);
    ids.forEach(untick);
  }
}

element("dismiss").addEventListener("click", () => complain(null));
const info = await getPatiently("info");
setUpForm(info);
setUpJob(info, (id) => (untick(id), refreshList()));
setUpList();
window.addEventListener("hashchange", showAddress);
showAddress();
document.querySelector("main").inert = false;
