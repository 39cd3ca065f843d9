import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { createSwarm } from "swarmlens";
import "swarmlens/ui/react";
import "swarmlens/ui/view";
import { Roster } from "./Roster.js";

const swarm = await createSwarm();

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <label>
      Transcripts <input type="file" multiple onChange={(event) => swarm.load(event.target.files ?? [])} />
    </label>
    <Roster swarm={swarm} />
    <swarm-view swarm={swarm} style={{ height: "70vh" }} />
  </StrictMode>,
);
