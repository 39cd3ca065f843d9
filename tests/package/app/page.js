import * as model from "swarmlens";
import "swarmlens/ui";
import { showJob } from "./job.js";

showJob(model);
