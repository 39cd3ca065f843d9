swarmlens.createSwarm({ readSource: window.agents.read }).then((swarm) => {
  swarm.connect(window.agents.subscribe);
  document.querySelector("swarm-view").swarm = swarm;
});
