//! OTLP's protobuf, turned into OTLP's JSON so that one reader serves both.
//!
//! The messages have the field numbers of `opentelemetry/proto/trace/v1/trace.proto`, and only the fields that are read.

use crate::scan::{Loss, MAX_VALUES};
use base64::prelude::{BASE64_STANDARD, Engine};
use prost::encoding::{DecodeContext, WireType, decode_key, skip_field};
use prost::{Message, Oneof};
use serde::{Serialize, Serializer};

/// As deep as prost decodes.
const MAX_DEPTH: u32 = 100;

/// Rewrites the body of an OTLP/HTTP trace request from protobuf to one line of JSON, with the fields that a
/// [`Swarm`](crate::Swarm) reads. Gives nothing if it is no such request, or holds more values than a record may.
pub fn otlp_to_json(request: &[u8]) -> Option<String> {
    to_json(request).ok()
}

pub(super) fn to_json(request: &[u8]) -> Result<String, Loss> {
    // An empty message takes two bytes here and a hundred once decoded, so they are counted first.
    if request.len() > 2 * MAX_VALUES && nested_fields(request, MAX_DEPTH) > MAX_VALUES {
        return Err(Loss::TooLarge);
    }
    let request = Request::decode(request).map_err(|_| Loss::Broken)?;
    serde_json::to_string(&request).map_err(|_| Loss::Broken)
}

/// Counts the strings and messages in a message. A string that looks like a message can only add to the count.
fn nested_fields(mut message: &[u8], depth: u32) -> usize {
    let mut count = 0;
    while let Ok((tag, wire_type)) = decode_key(&mut message) {
        let mut field = message;
        if skip_field(wire_type, tag, &mut message, DecodeContext::default()).is_err() {
            break;
        }
        if wire_type == WireType::LengthDelimited && depth > 0 {
            count +=
                prost::decode_length_delimiter(&mut field).map_or(0, |len| 1 + nested_fields(&field[..len], depth - 1));
        }
    }
    count
}

pub(super) fn hex(bytes: &[u8]) -> String {
    let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
    bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}

fn as_hex<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&hex(bytes))
}

fn as_base64<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&BASE64_STANDARD.encode(bytes))
}

/// Strings are decoded as bytes, so that one which was cut in the middle of a character does not lose the request.
fn as_text<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&String::from_utf8_lossy(bytes))
}

#[derive(Message, Serialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    #[prost(message, repeated, tag = 1)]
    resource_spans: Vec<ResourceSpans>,
}

#[derive(Message, Serialize)]
#[serde(rename_all = "camelCase")]
struct ResourceSpans {
    #[prost(message, repeated, tag = 2)]
    scope_spans: Vec<ScopeSpans>,
}

#[derive(Message, Serialize)]
struct ScopeSpans {
    #[prost(message, repeated, tag = 2)]
    spans: Vec<Span>,
}

#[derive(Message, Serialize)]
#[serde(rename_all = "camelCase")]
struct Span {
    #[prost(bytes, tag = 1)]
    #[serde(serialize_with = "as_hex")]
    trace_id: Vec<u8>,
    #[prost(bytes, tag = 2)]
    #[serde(serialize_with = "as_hex")]
    span_id: Vec<u8>,
    #[prost(bytes, tag = 4)]
    #[serde(serialize_with = "as_hex", skip_serializing_if = "Vec::is_empty")]
    parent_span_id: Vec<u8>,
    #[prost(bytes, tag = 5)]
    #[serde(serialize_with = "as_text")]
    name: Vec<u8>,
    #[prost(fixed64, tag = 7)]
    start_time_unix_nano: u64,
    #[prost(fixed64, tag = 8)]
    end_time_unix_nano: u64,
    #[prost(message, repeated, tag = 9)]
    attributes: Vec<KeyValue>,
    #[prost(message, repeated, tag = 11)]
    events: Vec<Event>,
    #[prost(message, optional, tag = 15)]
    status: Option<Status>,
}

#[derive(Message, Serialize)]
struct Event {
    #[prost(bytes, tag = 2)]
    #[serde(serialize_with = "as_text")]
    name: Vec<u8>,
    #[prost(message, repeated, tag = 3)]
    attributes: Vec<KeyValue>,
}

#[derive(Message, Serialize)]
struct Status {
    #[prost(bytes, tag = 2)]
    #[serde(serialize_with = "as_text")]
    message: Vec<u8>,
    #[prost(int32, tag = 3)]
    code: i32,
}

#[derive(Message, Serialize)]
struct KeyValue {
    #[prost(bytes, tag = 1)]
    #[serde(serialize_with = "as_text")]
    key: Vec<u8>,
    #[prost(message, optional, tag = 2)]
    value: Option<AnyValue>,
}

#[derive(Message, Serialize)]
#[serde(transparent)]
struct AnyValue {
    #[prost(oneof = "Content", tags = "1, 2, 3, 4, 5, 6, 7")]
    content: Option<Content>,
}

#[derive(Oneof, Serialize)]
enum Content {
    #[prost(bytes, tag = 1)]
    #[serde(rename = "stringValue", serialize_with = "as_text")]
    String(Vec<u8>),
    #[prost(bool, tag = 2)]
    #[serde(rename = "boolValue")]
    Bool(bool),
    #[prost(int64, tag = 3)]
    #[serde(rename = "intValue")]
    Int(i64),
    #[prost(double, tag = 4)]
    #[serde(rename = "doubleValue")]
    Double(f64),
    #[prost(message, tag = 5)]
    #[serde(rename = "arrayValue")]
    List(List),
    #[prost(message, tag = 6)]
    #[serde(rename = "kvlistValue")]
    Map(Map),
    #[prost(bytes, tag = 7)]
    #[serde(rename = "bytesValue", serialize_with = "as_base64")]
    Bytes(Vec<u8>),
}

#[derive(Message, Serialize)]
struct List {
    #[prost(message, repeated, tag = 1)]
    values: Vec<AnyValue>,
}

#[derive(Message, Serialize)]
struct Map {
    #[prost(message, repeated, tag = 1)]
    values: Vec<KeyValue>,
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// A field that holds a string or a message, written without the structs above so that it checks their numbers.
    pub fn field(number: u8, content: &[u8]) -> Vec<u8> {
        let mut bytes = vec![number << 3 | 2];
        prost::encode_length_delimiter(content.len(), &mut bytes).unwrap();
        [&bytes, content].concat()
    }

    fn attribute(number: u8, key: &str, value: &[u8]) -> Vec<u8> {
        field(number, &[field(1, key.as_bytes()), field(2, value)].concat())
    }

    pub fn request(span: &[u8]) -> Vec<u8> {
        let resource = field(1, &attribute(1, "service.name", &field(1, b"shop")));
        field(1, &[resource, field(2, &field(2, span))].concat())
    }

    #[test]
    fn a_request_becomes_otlp_json() {
        let span = [
            field(1, &[0xAB; 16]),
            field(2, &[1; 8]),
            field(3, b"a trace state, which is not read"),
            field(5, b"caf\xC3"),
            [&[7 << 3 | 1], &5_u64.to_le_bytes()[..]].concat(),
            attribute(9, "list", &field(5, &[field(1, &[2 << 3, 1]), field(1, &[3 << 3, 7]), field(1, &[])].concat())),
            attribute(9, "map", &field(6, &attribute(1, "bytes", &field(7, b"hi")))),
            field(11, &field(2, b"exception")),
            field(15, &[&field(2, b"No")[..], &[3 << 3, 2]].concat()),
        ];
        let expected = serde_json::json!({"resourceSpans": [{"scopeSpans": [{"spans": [{
            "traceId": "ab".repeat(16),
            "spanId": "01".repeat(8),
            "name": "caf\u{FFFD}",
            "startTimeUnixNano": 5,
            "endTimeUnixNano": 0,
            "attributes": [
                {"key": "list", "value": {"arrayValue": {"values": [{"boolValue": true}, {"intValue": 7}, null]}}},
                {"key": "map", "value": {"kvlistValue": {"values": [{"key": "bytes", "value": {"bytesValue": "aGk="}}]}}},
            ],
            "events": [{"name": "exception", "attributes": []}],
            "status": {"message": "No", "code": 2},
        }]}]}]});
        let json = to_json(&request(&span.concat())).unwrap();
        assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap(), expected);
    }

    #[test]
    fn too_many_values_are_refused() {
        assert_eq!(to_json(&request(&field(9, &[]).repeat(MAX_VALUES + 1))), Err(Loss::TooLarge));
    }

    #[test]
    fn deep_nesting_and_a_cut_request_are_refused() {
        let deep = (0..2_000).fold(Vec::new(), |value, _| field(5, &field(1, &value)));
        assert_eq!(to_json(&request(&attribute(9, "deep", &deep))), Err(Loss::Broken));
        assert_eq!(to_json(&request(&field(5, b"name"))[..20]), Err(Loss::Broken));
    }
}
