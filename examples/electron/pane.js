async function openSwarm() {
  const options = { readSource: window.agents.read };
  try {
    return await swarmlens.createWorkerSwarm({ ...options, restore: await window.agents.saved() });
  } catch (error) {
    // The files can be read again. Only names and dismissals are lost.
    console.warn("Starting without the saved model.", error);
    return swarmlens.createWorkerSwarm(options);
  }
}

function keepSaved(swarm) {
  let saved = swarm.getSnapshot();
  async function save() {
    if (saved === swarm.getSnapshot()) return;
    saved = swarm.getSnapshot();
    await window.agents.save(await swarm.save());
  }
  setInterval(save, 15_000);
  addEventListener("blur", save);
}

openSwarm().then(async (swarm) => {
  document.querySelector("swarm-view").swarm = swarm;
  keepSaved(swarm);
  const resume = await swarm.positions();
  await swarm.connect((listener) => window.agents.subscribe(listener, resume));
});
