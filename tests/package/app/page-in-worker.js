import { createWorkerSwarm } from "swarmlens/worker";
import { showJob } from "./job.js";

showJob({ createSwarm: createWorkerSwarm });
