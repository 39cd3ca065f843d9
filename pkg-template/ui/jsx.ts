// The elements' types for JSX, in any framework. It registers nothing.
import type { LitElement } from "lit";
import type { SwarmEvents, SwarmModel } from "./index.js";

export type SwarmTag = Extract<keyof HTMLElementTagNameMap, `swarm-${string}`>;

type Properties<Element> = Partial<Omit<Element, keyof LitElement | "swarm">> & { swarm?: SwarmModel | null };

type Listeners = { [Type in keyof SwarmEvents as `on${Type}`]?: (event: SwarmEvents[Type]) => void };

/** What one element takes in JSX, beside the framework's attributes. */
export type SwarmProps<Name extends SwarmTag> = Properties<HTMLElementTagNameMap[Name]> & Listeners;

/** For `JSX.IntrinsicElements` to extend. `Attributes` is what the framework allows on any HTML element. */
export type SwarmElements<Attributes> = { [Name in SwarmTag]: Attributes & SwarmProps<Name> };
