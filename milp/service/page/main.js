// The address names the job on show, so a reload or a shared link finds it again.

import { badge, callForJson, element, say } from "./common.js";
import { setUpForm } from "./form.js";
import { follow, setUpJob } from "./job.js";

const RECENT_JOBS = 12;
const REFRESH_MILLISECONDS = 2000;
let listed = "";

async function refreshList() {
  try {
    const jobs = await callForJson(`jobs?limit=${RECENT_JOBS}`);
    say("offline", "");
    const listing = [location.hash, ...jobs.map(({ id, state }) => id + state)].join();
    if (listing !== listed) element("jobs").replaceChildren(...jobs.map(listItem));
    listed = listing;
    element("recent").hidden = !jobs.length;
  } catch (error) {
    say("offline", error.message);
  }
}

function listItem(job) {
  const [item, link, name, time, state] = ["li", "a", "span", "small", "span"].map((tag) =>
    document.createElement(tag),
  );
  name.textContent = job.name;
  time.textContent = new Date(job.created).toLocaleTimeString([], { timeStyle: "short" });
  badge(state, job);
  link.href = `#${job.id}`;
  link.ariaCurrent = location.hash === link.hash;
  link.append(name, time, state);
  item.append(link);
  return item;
}

function showJob() {
  follow(location.hash.slice(1), refreshList);
  refreshList();
  if (location.hash) element("view").scrollIntoView({ block: "nearest" });
}

const info = await callForJson("info").catch((error) => say("offline", error.message));
if (info) {
  setUpForm(info, (job) => (location.hash = job.id));
  setUpJob(refreshList);
  window.addEventListener("hashchange", showJob);
  setInterval(() => document.hidden || element("login").open || refreshList(), REFRESH_MILLISECONDS);
  showJob();
}
