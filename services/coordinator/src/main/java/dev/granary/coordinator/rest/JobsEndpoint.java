package dev.granary.coordinator.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.Rights;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.protocol.job.JobClient;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;

/** {@code /v1/jobs} and {@code /v1/backups}, which the backup service answers. */
public final class JobsEndpoint {
    private static final int MAX_BODY_BYTES = 64 << 10;
    private static final long MAX_WAIT_MILLIS = 10_000;

    private final JobClient jobs;

    public JobsEndpoint(JobClient jobs) {
        this.jobs = jobs;
    }

    void start(Exchange exchange, Rights caller, Consumer<String> audit) throws IOException {
        String wait = exchange.queryParameters().getOrDefault("waitMillis", "0");
        if (!wait.matches("[0-9]{1,5}") || Long.parseLong(wait) > MAX_WAIT_MILLIS) {
            throw new GranaryException(ErrorCode.INVALID_REQUEST, "waitMillis must be from 0 to " + MAX_WAIT_MILLIS);
        }
        byte[] body = exchange.body().readNBytes(MAX_BODY_BYTES + 1);
        if (body.length > MAX_BODY_BYTES) {
            throw new GranaryException(ErrorCode.REQUEST_TOO_LARGE, "A job's parameters are limited to 64 KiB");
        }
        JsonObject subject = new JsonObject(requireFor(new String(body, UTF_8), caller));
        subject.fieldNames().removeIf(field -> !field.matches("kind|table.*|partition.*"));
        audit.accept(subject.encode());
        reply(exchange, jobs.start(name(exchange), body, caller.user(), Duration.ofMillis(Long.parseLong(wait))));
    }

    void find(Exchange exchange, Rights caller) {
        reply(exchange, requireFor(jobs.find(name(exchange)), caller));
    }

    void cancel(Exchange exchange, Rights caller) {
        requireFor(jobs.find(name(exchange)), caller);
        reply(exchange, jobs.cancel(name(exchange)));
    }

    void listBackups(Exchange exchange) {
        String repository = exchange.queryParameters().get("repository");
        if (repository == null) {
            throw new GranaryException(ErrorCode.INVALID_REQUEST, "Give the query parameter repository");
        }
        reply(exchange, jobs.listBackups(repository));
    }

    /** Asks for the privilege of the kind that a request or a status names. */
    private static String requireFor(String json, Rights caller) {
        Object kind;
        try {
            kind = Json.decodeValue(json) instanceof JsonObject object ? object.getValue("kind") : null;
        } catch (DecodeException malformed) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST,
                    "The body must be a JSON object with the job's kind and parameters, each named once");
        }
        caller.require(
                switch (String.valueOf(kind)) {
                    case "export", "archive" -> SystemPrivilege.EXPORT_FULL_DATABASE;
                    case "import", "recover" -> SystemPrivilege.IMPORT_FULL_DATABASE;
                    default -> SystemPrivilege.SYSBACKUP;
                });
        if ("archive".equals(kind)) {
            caller.require(SystemPrivilege.DROP_ANY_TABLE);
        } else if ("recover".equals(kind)) {
            caller.require(SystemPrivilege.SYSBACKUP);
        }
        return json;
    }

    private static String name(Exchange exchange) {
        return Objects.requireNonNull(exchange.context().pathParam("name"));
    }

    private static void reply(Exchange exchange, String json) {
        exchange.reply(200, new JsonObject(json));
    }
}
