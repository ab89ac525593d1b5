package dev.granary.coordinator.rest;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.google.common.base.Suppliers;
import dev.granary.coordinator.auth.Caller;
import dev.granary.coordinator.encryption.SetAsideFiles;
import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.GuardCommand;
import dev.granary.model.guard.SetAsideCommit;
import dev.granary.model.guard.Verdict;
import dev.granary.model.security.Rights;
import dev.granary.protocol.catalog.Catalog;
import dev.granary.protocol.guard.GuardClient;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@code /v1/guard} and what is under it. Bodies and answers are the model's records, field for field. */
public final class GuardEndpoint {
    private static final int MAX_BODY_BYTES = 64 << 10;

    private record Observation(@Nullable Verdict verdict) {}

    private record SetAside(List<SetAsideCommit> commits) {}

    private final GuardClient guard;
    private final Catalog catalog;
    private final SetAsideFiles files;
    /** Made on first use, since it would slow every start. */
    private final Supplier<ObjectMapper> json = Suppliers.memoize(ObjectMapper::new);

    public GuardEndpoint(GuardClient guard, Catalog catalog, SetAsideFiles files) {
        this.guard = guard;
        this.catalog = catalog;
        this.files = files;
    }

    void describe(Exchange exchange) throws IOException {
        reply(exchange, guard.describe());
    }

    void run(Exchange exchange) throws IOException {
        Class<? extends GuardCommand> kind = GuardCommand.named(
                        Objects.requireNonNull(exchange.context().pathParam("command")))
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.UNKNOWN_PATH, "Data Guard has no such command; /q/openapi lists them"));
        reply(exchange, guard.run(read(exchange, kind)));
    }

    void observe(Exchange exchange) throws IOException {
        reply(exchange, guard.observe(read(exchange, Observation.class).verdict()));
    }

    void listSetAside(Exchange exchange) throws IOException {
        reply(exchange, new SetAside(guard.setAside()));
    }

    void sendSetAside(Exchange exchange, Caller caller) throws IOException {
        Map.Entry<SetAsideCommit.Step, SetAsideCommit.File> found = guard.setAside().stream()
                .flatMap(commit -> commit.steps().stream())
                .flatMap(step -> step.files().stream().map(file -> Map.entry(step, file)))
                .filter(file -> file.getValue()
                        .segment()
                        .segmentId()
                        .equals(exchange.context().pathParam("segment")))
                .findFirst()
                .orElseThrow(() ->
                        new GranaryException(ErrorCode.UNKNOWN_PATH, "No commit that was set aside has that segment"));

        Snapshot snapshot = catalog.evenIfClosed().snapshot();
        Rights rights = caller.rightsIn(snapshot);
        String table = found.getKey().table();
        // Where the table is not known, it may be any.
        snapshot.tables().values().stream()
                .map(Table::definition)
                .filter(one -> table == null || table.equals(one.name().toString()))
                .forEach(rights::requireToCopy);
        Path copy = files.fetch(found.getValue(), catalog.evenIfClosed().placement(), exchange.cancellation());
        try (InputStream content = Files.newInputStream(copy)) {
            exchange.sendFile(content, Files.size(copy));
        } finally {
            TempFolder.delete(copy);
        }
    }

    private <T> T read(Exchange exchange, Class<T> kind) throws IOException {
        byte[] body = exchange.body().readNBytes(MAX_BODY_BYTES + 1);
        if (body.length > MAX_BODY_BYTES) {
            throw new GranaryException(
                    ErrorCode.REQUEST_TOO_LARGE, "The body may have up to " + MAX_BODY_BYTES + " bytes");
        }
        try {
            T value = body.length == 0
                    ? json.get().readValue("{}", kind)
                    : json.get().readValue(body, kind);
            if (value != null) {
                return value;
            }
        } catch (UnrecognizedPropertyException unknown) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST,
                    "There is no field %s; the fields are %s"
                            .formatted(unknown.getPropertyName(), unknown.getKnownPropertyIds()));
        } catch (JsonMappingException wrong) {
            if (wrong.getCause() instanceof GranaryException refused) {
                throw refused;
            } else if (!wrong.getPath().isEmpty()) {
                throw new GranaryException(
                        ErrorCode.INVALID_REQUEST,
                        "The field " + wrong.getPath().get(0).getFieldName() + " has a value that it cannot take",
                        wrong);
            }
        } catch (JsonProcessingException malformed) {
            // Told below.
        }
        throw new GranaryException(ErrorCode.INVALID_REQUEST, "The body must be a JSON object");
    }

    private void reply(Exchange exchange, Object value) throws IOException {
        exchange.reply(200, new JsonObject(json.get().writeValueAsString(value)));
    }
}
