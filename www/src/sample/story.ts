// The sample: a made-up hunt for a rounding error, in three turns, of which the last is under way when play starts.
import { type Actor, MODELS } from "./actor.js";
import { type Part, delegate, launch, resume, runWorkflow, startSession, stop } from "./dispatch.js";
import { Recorder, type TimedRecord } from "./recorder.js";
import { bash, edit, failing, fetchPage, grep, read } from "./tools.js";

const MINUTES = 60;

const explorer = (name: string, task: string, act: Part["act"]): Part => ({
  name,
  task,
  act,
  type: "Explore",
  model: MODELS.haiku,
});

/** Three agents side by side, and one in the background that is never heard of again. Returns the tax expert. */
function investigate(main: Actor): Actor {
  main.prompt("Some EU checkout totals are a cent off. Find out why.");
  launch(main, "I will replay recent orders while three agents read the code.", {
    name: "Replay last month's orders",
    task: "Run last month's EU orders through the checkout, and list those whose total differs from the invoice.",
    act: (agent) =>
      agent.work("", read("scripts/replay.ts"), bash("npm run replay -- --region eu", 7, "Replaying 18,204 orders…")),
  });
  const [, , taxExpert] = delegate(
    main,
    "",
    explorer(
      "Map the checkout flow",
      "Trace an order from the cart to the invoice. Name every place where a total is computed.",
      (agent) =>
        agent
          .work(
            "",
            grep("orderTotal", "src/checkout/totals.ts", "src/invoice/build.ts"),
            read("src/checkout/totals.ts"),
            read("src/invoice/build.ts"),
          )
          .answer("Totals are computed twice. The checkout adds up rounded lines; the invoice rounds the sum."),
    ),
    explorer("Find rounding calls", "List every use of Math.round and toFixed on an amount of money.", (agent) =>
      agent
        .work(
          "",
          grep("Math.round|toFixed", "src/checkout/totals.ts", "src/refunds/amount.ts"),
          read("src/refunds/amount.ts"),
        )
        .answer("Two places round floating-point euros: checkout/totals.ts and refunds/amount.ts."),
    ),
    explorer(
      "Read the VAT rules",
      "Find out from docs/tax whether VAT is to be rounded for each line or for the whole order.",
      (agent) =>
        agent
          .work(
            "",
            grep("rounding", "docs/tax/eu.md"),
            read("docs/tax/eu.md"),
            read("src/tax/rates.ts"),
            read("docs/tax/invoices.md"),
          )
          .answer("Our tax notes ask for one rounding for each VAT rate, over the whole order."),
    ),
  );
  main.answer(
    "The checkout rounds VAT on every line, while the invoice rounds once. With three or more lines the two can differ by a cent.",
  );
  return taxExpert!;
}

/** One agent that fails, and one in the background that stalls, which is returned. */
function askAboutPayments(main: Actor): Actor {
  main.prompt("Which of the two amounts do we charge?");
  const exporter = launch(main, "", {
    name: "Compare settled payments",
    task: "Export this week's settled payments and compare each with its invoice.",
    act: (agent) =>
      agent.work("", read("scripts/settlements.ts"), bash("npm run settlements -- --days 7", 4, "Wrote 4,112 rows.")),
  });
  delegate(main, "", {
    name: "Check the payment API",
    task: "Read the payment provider's reference, and say whether it recomputes the amount from the line items.",
    act: (agent) =>
      agent
        .work("", fetchPage("https://pay.example.com/docs/charges", "Amounts are in minor units."))
        .fail("API Error: 529 The service is overloaded."),
  });
  main
    .work("That agent failed, so I will look at our client myself.", read("src/payments/charge.ts"))
    .answer("We charge the checkout total.");
  return exporter;
}

const scan = (service: string, files: string[], finding: string): Part => ({
  name: `scan:${service}`,
  task: `Look for floating-point arithmetic on money in services/${service}. Report each place with its file.`,
  model: MODELS.haiku,
  act: (agent) => {
    const paths = files.map((file) => `services/${service}/${file}.ts`);
    agent.work(
      "",
      grep("price|amount|total", ...paths),
      ...paths.map(read),
      bash(`npm run lint -w ${service}`, 3 * files.length, "No problems."),
    );
    agent.answer(finding);
  },
});

const verify = (service: string, seconds: number, verdict: string): Part => ({
  name: `verify:${service}`,
  task: `Write a test that shows whether the finding in services/${service} changes any real amount.`,
  act: (agent) =>
    agent
      .work(
        "",
        read(`services/${service}/amounts.test.ts`),
        bash(`npm test -w ${service}`, seconds, "31 passed"),
        read(`services/${service}/report.txt`),
      )
      .answer(verdict),
});

/** Two agents that work side by side both change this file. */
const SEED = "db/seed-orders.ts";

const updateTests: Part = {
  name: "Update the unit tests",
  task: "Bring the checkout tests in line with totals in whole cents. Add a case with three lines at 19% VAT.",
  act: (agent) =>
    agent
      .work(
        "",
        read("test/totals.test.ts"),
        failing(bash("npm test -- totals", 6, "2 failed, 46 passed\n  expected 35.71, got 3570")),
      )
      .work(
        "Two cases still expect euros.",
        edit("test/totals.test.ts", "toBe(35.71)", "toBe(3570)"),
        edit(SEED, "unitPrice: 9.99", "unitPrice: 999"),
      )
      .work("", bash("npm test", 17, "49 passed"))
      .answer("All 49 tests pass, with the new three-line case."),
};

const migrate: Part = {
  name: "Migrate stored totals",
  task: "Write a migration that stores order totals in cents, and run it on the staging database.",
  act: (agent) =>
    agent
      .work(
        "",
        read("db/schema.sql"),
        edit(SEED, "total_eur: 35.71", "total_cents: 3571"),
        edit("db/schema.sql", "total_eur real", "total_cents bigint"),
      )
      .askPermission(
        "The migration is ready.",
        19,
        bash("npm run migrate -- --env staging", 2, "Migrated 52,880 orders."),
      )
      .work("", bash("npm run check-totals -- --env staging", 6, "Every total matches its invoice."))
      .answer("Staging now stores cents, and every total there matches its invoice."),
};

const FIX_TASK = `Make the checkout agree with the invoice.

- Keep every amount in whole cents, from the cart to the charge.
- Round VAT once for each rate, over the whole order, as docs/tax/eu.md asks.
- Leave the public API as it is: clients still send and receive euros.

Have the tests and the stored totals brought up to date too.`;

/** A workflow, a continued agent and nested agents, one of which waits for permission. */
function fix(main: Actor, taxExpert: Actor, exporter: Actor): void {
  main.prompt("Fix it, and audit the other services for the same mistake.");
  runWorkflow(main, "I will start the audit, then fix the checkout.", "money-audit", {
    Scan: [
      scan("billing", ["invoice", "credit"], "billing/credit.ts multiplies euros as floats."),
      scan("refunds", ["amount", "partial", "fees", "notes", "limits"], "refunds/partial.ts rounds each line."),
      scan("reports", ["revenue", "vat", "export"], "Nothing found: reports use whole cents."),
    ],
    Verify: [
      verify("billing", 9, "Harmless: the result is rounded once."),
      verify("refunds", 14, "Confirmed: a partial refund can be a cent too high."),
    ],
  });
  resume(main, taxExpert, "Does the same rule hold for refunds?", (agent) =>
    agent
      .work("", grep("refund", "docs/tax/credit-notes.md"), read("docs/tax/credit-notes.md"))
      .answer("Yes: a credit note is rounded like its invoice."),
  );
  delegate(main, "", {
    name: "Fix the rounding",
    task: FIX_TASK,
    act: (agent) => {
      agent.work(
        "I will move the totals to cents first.",
        read("src/checkout/totals.ts"),
        edit("src/checkout/totals.ts", "round(net * (1 + rate))", "netCents"),
        edit("src/checkout/totals.ts", "sum + lineTotal(line)", "addVatByRate(lines)"),
      );
      delegate(agent, "The tests and the data can be done side by side.", updateTests, migrate);
      agent
        .work("", bash("npm run typecheck", 4, "No errors."))
        .answer("Totals are in cents, and VAT is rounded once for each rate.");
    },
  });
  stop(main, "The payment comparison has gone quiet and is no longer needed.", exporter);
  delegate(main, "", {
    name: "Review the change",
    type: "code-reviewer",
    task: "Review the working tree for mistakes in the move from euros to cents.",
    act: (agent) =>
      agent
        .work(
          "",
          bash("git diff", 1, "6 files changed"),
          read("src/checkout/totals.ts"),
          read("src/payments/charge.ts"),
        )
        .answer("No mistakes found."),
  });
  main.answer(
    "The checkout now agrees with the invoice. The audit found the same mistake in partial refunds, which I have not changed.",
  );
}

function writeReleaseNotes(main: Actor): void {
  main.prompt("Draft the release notes for 4.2.");
  delegate(
    main,
    "",
    explorer("Summarise merged changes", "Group the commits since 4.1 by what they mean to a user.", (agent) =>
      agent
        .work("", bash("git log --oneline v4.1..", 1, "38 commits"), read("CHANGELOG.md"))
        .answer("Three features and eleven fixes."),
    ),
  );
  main.work("", edit("CHANGELOG.md", "## Unreleased", "## 4.2")).answer("The notes are in CHANGELOG.md.");

  // Nobody answers this.
  main.seconds = -3 * MINUTES;
  const question = {
    header: "Upgrade guide",
    question: "4.2 drops Node 18. Should the notes link to the upgrade guide, or spell out the steps?",
    options: [
      { label: "Link to the guide", description: "Keeps the notes short" },
      { label: "Spell out the steps", description: "Adds about a page" },
    ],
    multiSelect: false,
  };
  main.prompt("Publish them on the site.").call("", [{ name: "AskUserQuestion", input: { questions: [question] } }]);
}

/** Every record of the sample in time order, for a play that starts at `startMs`. */
export function makeSample(startMs: number): TimedRecord[] {
  const recorder = new Recorder(startMs);
  writeReleaseNotes(startSession(recorder, "docs-site", -190 * MINUTES));
  const main = startSession(recorder, "web-shop", -48 * MINUTES);
  const taxExpert = investigate(main);
  main.seconds = -7 * MINUTES;
  const exporter = askAboutPayments(main);
  main.seconds = -26;
  fix(main, taxExpert, exporter);
  return recorder.records;
}
