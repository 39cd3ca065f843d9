//! Statuses, and the evidence behind them.

codes! {
    /// Where an agent or a dispatch stands.
    #[derive(serde::Deserialize)]
    pub enum Status {
        /// At work.
        Running,
        /// Blocked on a person or on its children, by explicit evidence.
        Waiting,
        /// Silent for longer than `stallMs`.
        Stalled,
        /// A main agent or a teammate between turns.
        Idle,
        /// Ended well.
        Completed,
        /// Ended in an error, or its result was rejected.
        Failed,
        /// Ended by its parent, the user or a timeout.
        Stopped,
        /// Never reported an ending, and can no longer be at work.
        Abandoned,
        /// The evidence does not tell, or is still loading.
        Unknown,
    }

    /// The evidence that decided a status.
    #[derive(serde::Deserialize)]
    pub enum Reason {
        /// It started, and was heard from recently.
        Working,
        /// One of its tool calls is open.
        ToolRunning,
        /// An agent below it is at work.
        ChildWorking,
        /// The host set the session's state.
        HostSaid,
        /// It asked for a permission, and has not been seen to go on.
        PermissionRequested,
        /// It asked a question, and has no answer.
        QuestionAsked,
        /// It proposed a plan, which needs approval.
        PlanProposed,
        /// It ended its turn to wait for its children or its background work.
        Yielded,
        /// Nothing was heard from it for too long.
        Silent,
        /// Its turn is over.
        TurnEnded,
        /// Its own records end with its answer.
        FinalMessage,
        /// Its records stop after a reply, from a client that marks no reply as the last.
        LastMessage,
        /// The runtime reported its end.
        EndReported,
        /// Its parent was told how it ended.
        ParentTold,
        /// Its metadata says that it finished, but not how.
        MarkedFinished,
        /// It hit an error.
        Error,
        /// Its result failed validation.
        Rejected,
        /// It was interrupted or cancelled.
        Interrupted,
        /// It ran out of time.
        TimedOut,
        /// It used up the turns or the budget that it was given.
        LimitReached,
        /// Its parent's turn ended without its result.
        ParentEnded,
        /// Its workflow ended without its result.
        WorkflowEnded,
        /// Its session ended.
        SessionEnded,
        /// The history that may hold its ending is still being read.
        Loading,
        /// There is neither an ending nor any dated record.
        NoEvidence,
    }

    /// Why a person should look at an agent.
    pub enum AttentionKind {
        /// It asked for a permission.
        Permission,
        /// It asked a question.
        Question,
        /// It proposed a plan.
        Plan,
        /// It failed, and has not been dismissed or followed by another prompt.
        Failed,
        /// It has been silent for longer than `stallMs`.
        Stalled,
    }

    /// How a tool call went.
    #[derive(serde::Deserialize)]
    pub enum ToolStatus {
        /// No result yet.
        Running,
        /// It succeeded.
        Ok,
        /// It failed or was refused.
        Error,
        /// It was cut short, or was open when its agent ended.
        Interrupted,
    }
}

impl Status {
    /// Whether the agent's work is over, well or not.
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Stopped | Self::Abandoned)
    }

    /// Whether the agent is in the middle of its work.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Running | Self::Waiting | Self::Stalled)
    }
}
