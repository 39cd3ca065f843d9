use super::*;

fn state(more: Value) -> Vec<String> {
    let record = json!({"pid": 7, "sessionId": "s", "startedAt": 1, "statusUpdatedAt": 2, "updatedAt": 3});
    read("sessions/7.json", &[with(record, more)]).timed()[1..].to_vec()
}

#[test]
fn a_state_file_tells_what_the_client_is_doing() {
    assert_eq!(state(json!({"status": "busy"})), ["3 s: Client Busy"]);
    assert_eq!(state(json!({"status": "idle"})), ["3 s: Client Idle"]);
    assert_eq!(state(json!({"status": "shell"})), ["3 s: Client Idle"]);
    assert_eq!(state(json!({})), [""; 0]);
}

#[test]
fn a_prompt_is_a_wait_but_a_menu_is_not() {
    let waiting = |prompt| state(json!({"status": "waiting", "waitingFor": prompt}));
    assert_eq!(waiting("permission prompt"), ["2 s: Client Waiting(Permission)"]);
    assert_eq!(waiting("input needed"), ["2 s: Client Waiting(Question)"]);
    assert_eq!(waiting("dialog open"), [""; 0]);
}

#[test]
fn a_watcher_tells_whether_the_process_lives() {
    let record = json!({"swarmlensProcess": 1, "sessionId": "s", "alive": false});
    let events = read("watcher", &[record.clone(), with(record, json!({"alive": true, "at": 5}))]);
    assert_eq!(events.timed(), ["- s: Process alive=false", "5 s: Process alive=true"]);
}

#[test]
fn a_process_of_no_session_is_refused() {
    let events = read("watcher", &[json!({"swarmlensProcess": 1, "alive": false})]);
    assert_eq!(events.lines(), ["problem: MissingId a client's state has no sessionId"]);
}
