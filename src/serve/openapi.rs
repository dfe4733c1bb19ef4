//! The service's OpenAPI description. Its schemas come from the types that the routes read and write.

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::Refusal;
use super::grade::{GradeRequest, GradeResponse};
use super::health::Health;
use super::problems::ProblemList;
use super::run_code::{RunCodeRequest, RunCodeResponse};
use super::submission::MOST_TESTS;
use super::time_limit::LONGEST_SECONDS;
use crate::language::Language;

/// The refusals that every route but `/health` may give.
const OF_ACCESS: [(&str, &str); 2] = [
    ("401", "The token is missing or wrong."),
    (
        "403",
        "The request comes from a web page, or is not addressed to loopback and there is no token.",
    ),
];
/// Those of every route that takes a program.
const OF_PROGRAMS: [(&str, &str); 4] = [
    ("413", "The request is over a limit on size."),
    ("415", "The body is not declared as JSON."),
    ("422", "The request is not valid."),
    ("501", "This host lacks the language's toolchain."),
];

pub fn description() -> Value {
    let mut settings = SchemaSettings::draft2020_12();
    settings.definitions_path = "/components/schemas".into();
    let mut schemas = settings.into_generator();

    let grade = json!({
        "operationId": "grade",
        "summary": "Grade programs on problems of the release, or on tests that come with them.",
        "description": format!("A submission may bring {MOST_TESTS} tests."),
        "requestBody": body(schemas.subschema_for::<GradeRequest>()),
        "responses": responses(schemas.subschema_for::<GradeResponse>(), &mut schemas, &[
            &OF_ACCESS,
            &OF_PROGRAMS,
            &[("404", "The release has no such problem."), ("503", "The service is full or stopping. Try again.")],
        ]),
    });
    let run_code = json!({
        "operationId": "run_code",
        "summary": "Run one program on one input, as SandboxFusion does.",
        "description": format!("`run_timeout` may be up to {LONGEST_SECONDS} seconds."),
        "requestBody": body(schemas.subschema_for::<RunCodeRequest>()),
        "responses": responses(schemas.subschema_for::<RunCodeResponse>(), &mut schemas, &[
            &OF_ACCESS,
            &OF_PROGRAMS,
            &[("504", "The service is full or stopping, or its sandbox failed. Try again.")],
        ]),
    });
    let problems = json!({
        "operationId": "problems",
        "summary": "List the problems that can be answered in a language, with their prompts.",
        "parameters": [{ "name": "language", "in": "query", "schema": schemas.subschema_for::<Language>() }],
        "responses": responses(schemas.subschema_for::<ProblemList>(), &mut schemas, &[
            &OF_ACCESS,
            &[("404", "The service has no release."), ("422", "There is no such language.")],
        ]),
    });
    let health = json!({
        "operationId": "health",
        "summary": "Say whether the service can judge.",
        "security": [],
        "responses": responses(schemas.subschema_for::<Health>(), &mut schemas, &[&[("503", "The service is stopping.")]]),
    });
    json!({
        "openapi": "3.1.0",
        "info": { "title": "contestbench", "version": env!("CARGO_PKG_VERSION") },
        "security": [{}, { "bearer": [] }, { "basic": [] }],
        "paths": {
            "/health": { "get": health },
            "/v1/grade": { "post": grade },
            "/v1/problems": { "get": problems },
            "/run_code": { "post": run_code },
        },
        "components": {
            "schemas": schemas.take_definitions(true),
            "securitySchemes": {
                "bearer": { "type": "http", "scheme": "bearer" },
                "basic": { "type": "http", "scheme": "basic", "description": "The password is the token." },
            },
        },
    })
}

fn body(schema: Schema) -> Value {
    json!({ "required": true, "content": { "application/json": { "schema": schema } } })
}

/// Each refusal is a status with its meaning.
fn responses(
    success: Schema,
    schemas: &mut SchemaGenerator,
    refusals: &[&[(&str, &str)]],
) -> Map<String, Value> {
    let response = |meaning: &str, schema: Schema| json!({ "description": meaning, "content": { "application/json": { "schema": schema } } });
    let mut responses = Map::new();
    responses.insert("200".to_owned(), response("Done.", success));
    for (status, meaning) in refusals.concat() {
        responses.insert(
            status.to_owned(),
            response(meaning, schemas.subschema_for::<Refusal>()),
        );
    }
    responses
}
