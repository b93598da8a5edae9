"use strict";

const POLL_MILLISECONDS = 1000;
const SILENT = "the server did not answer; try again";

// The header tells the server that the request comes from one of its own pages.
function send(method, path, { headers = {}, body = null, onProgress = null } = {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, path);
    request.responseType = "json";
    for (const header of Object.entries({ "X-Abag-Page": "1", ...headers })) request.setRequestHeader(...header);
    request.upload.onprogress = onProgress;
    request.onerror = () => reject(new Error(SILENT));
    request.onload = () => {
      const { status, response } = request;
      if (status < 300) resolve(response);
      else reject(Object.assign(new Error(response?.error ?? `the server answered ${status}`), { status }));
    };
    request.send(body);
  });
}

// Runs what a button asks for, and shows why if it fails.
async function attempt(button, work) {
  const fault = document.querySelector(".fault[role=alert]") ?? document.createElement("p");
  button.disabled = fault.hidden = true;
  try {
    await work();
  } catch ({ message }) {
    fault.textContent = `${message[0].toUpperCase()}${message.slice(1)}.`;
    fault.hidden = false;
  }
  button.disabled = false;
}

function onSubmit(id, work) {
  const form = document.getElementById(id);
  form?.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(form.querySelector("button"), () => work(form));
  });
}

function showProgress(label, text, done, total) {
  const bar = label.querySelector("progress");
  label.querySelector("span").textContent = text;
  if (done < total) bar.value = done / total;
  else bar.removeAttribute("value");
}

// The token's field has no name, so no form can put it in an address.
onSubmit("sign-in", async () => {
  const token = encodeURIComponent(document.getElementById("token").value.trim());
  await send("POST", "/api/v1/session", { headers: { Authorization: `Bearer ${token}` } });
  location.reload();
});

onSubmit("upload", async (form) => {
  const [file] = document.getElementById("archive").files;
  const label = document.getElementById("sending");
  const query = new URLSearchParams(new FormData(form));
  await send("POST", `/api/v1/submissions/check?${query}&bytes=${file.size}`);
  const onProgress = ({ loaded, total }) =>
    showProgress(label, loaded < total ? `Uploading: ${Math.floor((100 * loaded) / total)}%` : "Checking the archive", loaded, total);
  onProgress({ loaded: 0, total: file.size });
  label.hidden = false;
  const sending = send("POST", `/api/v1/submissions?${query}`, { body: file, onProgress });
  const { id } = await sending.finally(() => (label.hidden = true));
  location.assign(`/submissions/${id}`);
});

for (const button of document.querySelectorAll("[data-call]")) {
  button.addEventListener("click", () => {
    if (button.dataset.confirm && !confirm(button.dataset.confirm)) return;
    attempt(button, () => send(...button.dataset.call.split(" ")).then(() => location.reload()));
  });
}

for (const place of document.querySelectorAll("[data-origin]")) place.textContent = location.origin;

async function watch(label) {
  try {
    const { id, status, ahead, progress, message } = await send("GET", label.dataset.path);
    if (!["queued", "scoring"].includes(status)) return location.reload();
    document.getElementById(`status-${id}`).textContent = status;
    if (progress) showProgress(label, `${progress.name}: ${progress.done} of ${progress.total}`, progress.done, progress.total);
    else showProgress(label, message ? `Waiting: ${message}` : `Waiting, with ${ahead ?? 0} ahead of it`);
  } catch ({ status }) {
    if (status < 500) return location.reload();
    showProgress(label, "The server does not answer. Still trying.");
  }
  setTimeout(watch, POLL_MILLISECONDS, label);
}

document.querySelectorAll("#watch").forEach(watch);
