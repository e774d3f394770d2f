// The Search page's picker: choose a photo, box the symptom, and tell Python what is in the box.

const nonce = () => Math.random().toString(36).slice(2);

// Streamlit drops what is sent while the link is down, and does not ask for it again.
function onReconnection(act) {
  const app = document.querySelector(".stApp");
  visit.watcher?.disconnect();
  visit.watcher = new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && act());
  visit.watcher.observe(app, { attributeFilter: ["data-test-connection-state"] });
}

export default function ({ parentElement, data, setStateValue }) {
  let root = parentElement.querySelector(".picker");
  const fresh = !root;
  root ??= parentElement.appendChild(element("div", { className: "ps picker", innerHTML: data.html }));
  const find = (selector) => root.querySelector(selector);
  // On a first start, the examples arrive after the page does.
  if (!find(".try")) root.append(...element("div", { innerHTML: data.html }).querySelectorAll(".try"));
  const say = (text) => (find(".message").textContent = text);

  function draw() {
    root.classList.toggle("with-photo", !!visit.canvas);
    if (visit.canvas) {
      const stage = find(".stage");
      if (!visit.canvas.isConnected) stage.replaceChildren(visit.canvas, find(".box"));
      stage.style.setProperty("--aspect", visit.canvas.width / visit.canvas.height);
      drawBox(find(".box"));
    }
    const chips = visit.kept.map((crop) => {
      const onclick = () => {
        visit.kept = visit.kept.filter((other) => other !== crop);
        release();
      };
      return element("button", { className: "chip", ariaLabel: "Leave this view out", onclick }, element("img", { src: crop, alt: "" }), "×");
    });
    find(".kept").hidden = !chips.length;
    find(".kept div").replaceChildren(...chips);
    find(".keep").hidden = !visit.canvas || chips.length >= data.most_views - 1;
    find(".restart").hidden = !visit.canvas && !visit.batch.length;
    drawBatch(find(".batch tbody"), data.verdicts, openRow);
    markResults();
  }

  function release() {
    if (visit.canvas) {
      const crop = cropped(visit.canvas, visit.box).toDataURL("image/jpeg", 0.9);
      visit.query = { token: `${visit.photo}:${nonce()}`, crops: [...new Set([...visit.kept, crop])] };
    }
    setStateValue("query", visit.query);
    draw();
  }

  function batchChanged(finished) {
    draw();
    if (finished) setStateValue("batch", visit.batch.map(({ file, answer }) => ({ file: file.name, ...answer })));
  }

  async function boxReleased() {
    say("");
    release();
    if (visit.row) await searchRow(visit.row, cropped(visit.canvas, visit.box)).then(() => batchChanged(true), (error) => say(error.message));
  }

  async function open(file, [x, y, size] = [0.5, 0.5, 0.8], row = null) {
    const photo = nonce();
    Object.assign(visit, { photo, row, canvas: null, query: null });
    release();
    say("Opening the photo…");
    try {
      const canvas = await decoded(await file, WORKING_SIZE, data.limit);
      if (visit.photo !== photo) return;
      visit.canvas = canvas;
      centreBox(x * canvas.width, y * canvas.height, size * Math.min(canvas.width, canvas.height));
      say("");
      release();
      find(".stage").scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (visit.photo === photo) say(error.message);
    }
  }

  function openRow(row) {
    visit.kept = [];
    open(row.file, undefined, row);
  }

  for (const input of root.querySelectorAll("input")) {
    input.onchange = () => {
      const files = [...input.files];
      input.value = "";
      // Views are of one plant. They carry over to a new photo only straight after the user asked for that.
      if (!visit.adding || files.length > 1) visit.kept = [];
      visit.adding = false;
      if (files.length === 1) open(files[0]);
      else if (files.length > data.most_photos) say(`Choose at most ${data.most_photos} photos at a time.`);
      else if (files.length) {
        Object.assign(visit, { photo: null, row: null, canvas: null, query: null });
        release();
        say("");
        searchBatch(files, data, batchChanged);
      }
    };
  }
  for (const example of root.querySelectorAll("[data-example]")) {
    example.onclick = () => {
      Object.assign(visit, { kept: [], adding: false });
      open(request(example.dataset.example).then((response) => response.blob()), JSON.parse(example.dataset.box));
    };
  }
  find(".restart").onclick = () => {
    Object.assign(visit, { photo: null, row: null, canvas: null, query: null, kept: [], batch: [], adding: false });
    say("");
    release();
    batchChanged(true);
  };
  find(".keep").onclick = () => {
    Object.assign(visit, { kept: visit.query.crops, adding: true });
    draw();
    say("Kept. Now move the box, or take another photo of the same plant.");
  };
  wireBox(find(".stage"), find(".box"), boxReleased);
  draw();
  // After a page switch or a restart of the server, Python has forgotten what the browser still shows.
  if (visit.query && !data.has_query) setStateValue("query", visit.query);
  if (fresh && visit.batch.length) batchChanged(true);
  onReconnection(() => root.isConnected && setStateValue("query", visit.query));
}
