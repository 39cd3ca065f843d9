//! What could not be read, and why.

codes! {
    /// How much a diagnostic matters.
    pub enum Severity {
        /// Nothing that the model needs was lost.
        Info,
        /// Part of a source was lost.
        Warning,
        /// A whole source was lost, or the model refuses input.
        Error,
    }

    /// The kinds of diagnostic.
    #[derive(serde::Deserialize)]
    pub enum DiagnosticCode {
        /// A source ended with nothing recognised in it.
        UnrecognisedSource,
        /// A source could not be opened or read.
        UnreadableSource,
        /// A record was cut off or is not valid JSON.
        BrokenRecord,
        /// A line of text that is not a record.
        NotARecord,
        /// NUL bytes between records.
        NulPadding,
        /// A record is longer than `maxRecordBytes`, or holds too many values.
        RecordTooLarge,
        /// A record nests deeper than 256.
        RecordTooDeep,
        /// Invalid UTF-8 or a lone surrogate became U+FFFD.
        InvalidText,
        /// A record lacks an id that it needs.
        MissingId,
        /// A time could not be read, is out of range, or is absurd beside those around it.
        InvalidTime,
        /// A count is negative, fractional or absurdly large, or a stated cost is absurdly large.
        InvalidCount,
        /// Part of a stream never arrived.
        Gap,
        /// Agents nest deeper than 64, or one is found only through more than 256 links.
        AgentsTooDeep,
        /// Agents name each other as parents.
        ParentCycle,
        /// `historyLimit` dropped an agent's oldest entries.
        HistoryCut,
        /// `maxResultBytes` cut a result, or an error was longer than 2,000 bytes.
        ResultCut,
        /// A reader had more to remember between records than it keeps.
        ReaderLimit,
        /// The model reached `maxMemoryBytes`.
        MemoryLimit,
        /// A listener or another function of the host's threw.
        CallbackFailed,
        /// The wasm trapped, and the model has stopped.
        Crashed,
    }
}

shown! {
    /// One kind of problem in one source.
    pub struct Diagnostic {
        /// Its kind.
        pub code: DiagnosticCode,
        /// How much it matters.
        pub severity: Severity,
        /// What happened the first time, in plain words.
        pub message: String,
        /// How often it happened.
        pub count: u64,
        /// The source's name.
        pub source: String,
        /// The line of the first time, from 1. Zero when it concerns no line.
        pub line: u64,
    }
}

impl Diagnostic {
    /// The source of the rows that sources share once the list is full.
    pub(crate) const OTHER_SOURCES: &str = "(other sources)";
}

impl DiagnosticCode {
    /// Whether records are missing from the model because of it.
    pub(crate) fn loses_records(self) -> bool {
        use DiagnosticCode::*;
        matches!(self, UnreadableSource | BrokenRecord | RecordTooLarge | RecordTooDeep | Gap | MemoryLimit)
    }

    pub(crate) fn severity(self) -> Severity {
        match self {
            Self::UnrecognisedSource | Self::UnreadableSource | Self::MemoryLimit | Self::Crashed => Severity::Error,
            Self::NulPadding | Self::HistoryCut | Self::ResultCut => Severity::Info,
            _ => Severity::Warning,
        }
    }
}
