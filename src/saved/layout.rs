//! The codes and the order of fields in version 1 of the saved form.
//!
//! This is a stored format, so nothing here may change. The Rust types can: a change to one fails to compile until it is
//! mapped to this layout, or a new version is added beside it.

use super::wire::{Field, Reader, Writer, record, variants};
use super::{Bookmark, SavedSource, SourcePosition};
use crate::event::*;
use crate::options::ParentState;
use crate::readers::ReaderMemory;
use crate::view::{AgentResult, Diagnostic, DiagnosticCode, EntryKind, Reason, Status, ToolStatus};

variants!(Content {
    0 => Info { info, proves },
    1 => Opened,
    2 => Closed { replaced },
    3 => Client(state),
    4 => Process { alive },
    5 => CopiedFrom,
    6 => Workflow { report, proves },
    7 => Describe { profile, proves },
    8 => Mention { proves },
    9 => SameAs,
    10 => Token(token),
    11 => PartOf(owner),
    12 => Start(cause),
    13 => End { outcome, said, part },
    14 => Lasted(duration),
    15 => AtPrompt,
    16 => Message { kind, shown, whole, blank },
    17 => ToolStart { lengths, shown, implied, spawn },
    18 => ToolEnd { lengths, shown, implied, status },
    19 => Usage(counts),
    20 => Wait { lengths, kind },
    21 => Answered,
    22 => Resume,
    23 => Alive,
    24 => Background { running },
    25 => File { lengths, action, done },
    26 => Compacted,
    27 => ContextLimit(limit),
    28 => Cost { nano_usd, reply },
    29 => Validated { passed },
    30 => Host { said, workflow },
    31 => CostSoFar(total),
});

record!(Address { session, naming, name });
record!(Lengths { id, tool });
record!(Info { title, cwd, permission_mode });
record!(Description { name, fallback_name, agent_type, model, task, parent, call, workflow, phase, background, role });
record!(Task { preview, shown, whole });
record!(SpawnRequest { name, agent_type, task, background });
record!(Outcome { status, reason, witness, turn_only, timeless });
record!(Said { result, error });
record!(AgentResult { text, structured, truncated });
record!(Counts { tokens, exact, fast, scope });
record!(StatedTotal { nano_usd, weight });
record!(WorkflowName { run, task });
record!(WorkflowReport { id, name, call, started_at, phases, member_count, members_done, outcome, error });
record!(SavedSource { key, owners, bookmark });
record!(Bookmark { position, newlines, time, memory });
record!(ReaderMemory { latest, is_interactive });
record!(SourcePosition { source, offset, mark, whole });

variants!(Naming { 0 => Session, 1 => Main, 2 => Id, 3 => Global, 4 => OfCall, 5 => Named, 6 => Part });
variants!(Grade { 0 => Undated, 1 => Fallback, 2 => Arrival, 3 => Stated });
variants!(Channel { 0 => Hook, 1 => Stream, 2 => Record });
variants!(Repeat { 0 => No, 1 => MayBeCopy, 2 => Echo, 3 => Copy });
variants!(ClientState { 0 => Busy, 1 => Waiting(kind), 2 => Idle });
variants!(WaitKind { 0 => Permission, 1 => Question, 2 => Plan, 3 => Yield });
variants!(Role { 0 => Unprompted, 1 => Teammate, 2 => Member, 3 => Internal });
variants!(Cause { 0 => Start, 1 => Attempt, 2 => Continuation, 3 => Move });
variants!(Witness { 0 => Guess, 1 => Metadata, 2 => Parent, 3 => Runtime, 4 => Itself });
variants!(UsageScope { 0 => Own, 1 => Aside, 2 => Shared });
variants!(FileAction { 0 => Read, 1 => Write, 2 => Edit, 3 => Delete });
variants!(ParentState { 0 => Active, 1 => Idle, 2 => Unknown });
variants!(HostSaid { 0 => ParentState(state), 1 => Renamed, 2 => Generated, 3 => Retired(retired), 4 => Verdict { span, passed } });
variants!(ToolStatus { 0 => Running, 1 => Ok, 2 => Error, 3 => Interrupted });
variants!(EntryKind {
    0 => Prompt, 1 => Text, 2 => ToolCall, 3 => ToolResult, 4 => Notice, 5 => Error, 6 => Start, 7 => Stop, 8 => Thinking,
});
variants!(Status {
    0 => Running, 1 => Waiting, 2 => Stalled, 3 => Idle, 4 => Completed, 5 => Failed, 6 => Stopped, 7 => Abandoned, 8 => Unknown,
});
variants!(Reason {
    0 => Working, 1 => ToolRunning, 2 => ChildWorking, 3 => HostSaid, 4 => PermissionRequested, 5 => QuestionAsked,
    6 => PlanProposed, 7 => Yielded, 8 => Silent, 9 => TurnEnded, 10 => FinalMessage, 11 => LastMessage, 12 => EndReported,
    13 => ParentTold, 14 => MarkedFinished, 15 => Error, 16 => Rejected, 17 => Interrupted, 18 => TimedOut,
    19 => LimitReached, 20 => ParentEnded, 21 => WorkflowEnded, 22 => SessionEnded, 23 => Loading, 24 => NoEvidence,
});
variants!(DiagnosticCode {
    0 => UnrecognisedSource, 1 => UnreadableSource, 2 => BrokenRecord, 3 => NotARecord, 4 => NulPadding,
    5 => RecordTooLarge, 6 => RecordTooDeep, 7 => InvalidText, 8 => MissingId, 9 => InvalidTime, 10 => InvalidCount,
    11 => Gap, 12 => AgentsTooDeep, 13 => ParentCycle, 14 => HistoryCut, 15 => ResultCut, 16 => ReaderLimit,
    17 => MemoryLimit, 18 => CallbackFailed, 19 => Crashed,
});

impl Field for Shown {
    fn write(&self, out: &mut Writer) {
        out.put(&{ self.part });
        out.put(&self.truncated);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        Some(Self { part: from.take()?, truncated: from.take()? })
    }
}

impl Field for Diagnostic {
    fn write(&self, out: &mut Writer) {
        out.put(&self.code);
        [&self.source, &self.message].into_iter().for_each(|text| out.put(text));
        [self.line, self.count].iter().for_each(|number| out.put(number));
    }

    fn read(from: &mut Reader) -> Option<Self> {
        let code: DiagnosticCode = from.take()?;
        Some(Self {
            code,
            severity: code.severity(),
            source: from.take()?,
            message: from.take()?,
            line: from.take()?,
            count: from.take()?,
        })
    }
}
