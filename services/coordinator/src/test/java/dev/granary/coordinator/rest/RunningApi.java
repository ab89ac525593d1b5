package dev.granary.coordinator.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.granary.coordinator.auth.AdminAccount;
import dev.granary.coordinator.auth.Authenticator;
import dev.granary.coordinator.auth.Passwords;
import dev.granary.coordinator.encryption.WarehouseKeys;
import dev.granary.coordinator.load.FileLoader;
import dev.granary.coordinator.load.TableWriter;
import dev.granary.coordinator.load.stage.ColumnDefault;
import dev.granary.coordinator.retry.Retries;
import dev.granary.coordinator.session.FakeCatalog;
import dev.granary.coordinator.session.FakeCells;
import dev.granary.coordinator.session.FakePins;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.session.Sessions;
import dev.granary.coordinator.session.Tables;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Loads;
import dev.granary.coordinator.workload.Admission;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.Cancellation;
import dev.granary.model.type.Datum;
import dev.granary.protocol.encryption.KeyFile;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** The API on a real socket, over fake statements. Its loads count a row for each byte. */
final class RunningApi implements AutoCloseable {
    private static final String CREDENTIALS = "Basic " + Base64.getEncoder().encodeToString("admin:pw".getBytes(UTF_8));
    private static final Vertx VERTX = Vertx.vertx();
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final FakeCatalog catalog;
    final FakeCells cells = new FakeCells();
    final BufferAllocator allocator = new RootAllocator();
    final FakeStatements statements = new FakeStatements(allocator);
    final MeterRegistry registry = new SimpleMeterRegistry();

    private final RestApi api;
    private final HttpServer server;

    RunningApi() {
        this(new FakeCatalog());
        catalog.apply(Tables.create(FakeStatements.TABLE, FlashCachePolicy.DEFAULT));
    }

    /** Another coordinator of the same warehouse, or the same one after a restart. */
    RunningApi(FakeCatalog catalog) {
        this.catalog = catalog;
        Passwords passwords = new Passwords(10);
        new AdminAccount(catalog, passwords, Path.of("target")).establish("pw");
        Sessions sessions = new Sessions(
                catalog,
                cells,
                new FakePins(),
                new Sessions.Limits(10, Duration.ofHours(1), Duration.ofMinutes(1)),
                System::nanoTime);
        StatementMetrics metrics = new StatementMetrics(registry);
        RequestRunner runner = new RequestRunner(
                sessions,
                new Retries(catalog, new WarehouseKeys(catalog, KeyFile.NONE), Duration.ofMinutes(1)),
                metrics);
        LoadEndpoint load = new LoadEndpoint(
                (table, placement, files, options, defaults, cancellation) ->
                        countBytes(files.iterator().next()),
                new FakeLoads(),
                runner,
                metrics);
        Authenticator authenticator = new Authenticator(
                catalog, passwords, "secret", null, event -> {}, System::nanoTime, InstantSource.system());
        api = new RestApi(authenticator, sessions, new SqlEndpoint(statements, runner), load, event -> {}, () -> true);
        Router router = Router.router(VERTX);
        api.mount(router);
        server = VERTX.createHttpServer()
                .requestHandler(router)
                .listen(0, "127.0.0.1")
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    private static final class FakeLoads implements Loads {
        @Override
        public Admission admission(Session session, Cancellation cancellation) {
            return Admission.FREE;
        }

        @Override
        public Table target(Session session, String name, Cancellation cancellation) {
            return session.transaction().state().snapshot().table(FakeStatements.TABLE);
        }

        @Override
        public ColumnDefault defaultValue(Session session, TableDefinition table, Column column) {
            return new ColumnDefault.Fixed(Datum.NULL);
        }

        @Override
        public void add(Session session, TableDefinition table, Writes rows) {
            session.transaction().add(rows);
        }
    }

    record Answer(int status, String text, HttpResponse<?> response) {
        JsonNode json() {
            try {
                return new ObjectMapper().readTree(text);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        String at(String pointer) {
            return json().at(pointer).toString();
        }

        /** The status, then the error's code if there is one. */
        String verdict() {
            return (status + " " + json().at("/error/code").asText()).strip();
        }

        String header(String name) {
            return response.headers().firstValue(name).orElse(null);
        }
    }

    HttpRequest.Builder request(String path, String body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://" + host() + path))
                .header("Authorization", CREDENTIALS)
                .POST(HttpRequest.BodyPublishers.ofString(body));
        for (int i = 0; i < headers.length; i += 2) {
            request.setHeader(headers[i], headers[i + 1]);
        }
        return request;
    }

    Answer sql(String script, String... headers) {
        return send(request("/v1/sql", script, headers));
    }

    Answer send(HttpRequest.Builder request) {
        HttpResponse<String> response = send(request, HttpResponse.BodyHandlers.ofString());
        return new Answer(response.statusCode(), response.body(), response);
    }

    <T> HttpResponse<T> send(HttpRequest.Builder request, HttpResponse.BodyHandler<T> handler) {
        return CLIENT.sendAsync(request.build(), handler).join();
    }

    String openSession() {
        return send(request("/v1/sessions", "")).json().get("session").asText();
    }

    /** Sends the head of a request and the given part of its body. */
    Socket open(String requestLine, String headers, String body) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.actualPort());
        String head = requestLine + "\r\nHost: " + host() + "\r\nAuthorization: " + CREDENTIALS + "\r\n" + headers;
        socket.getOutputStream().write((head + "\r\n\r\n" + body).getBytes(UTF_8));
        return socket;
    }

    String host() {
        return "127.0.0.1:" + server.actualPort();
    }

    long committedRows() {
        return Tables.rows(catalog.current(), FakeStatements.TABLE);
    }

    long statements(String outcome) {
        return registry.get("granary.statements")
                .tag("outcome", outcome)
                .timer()
                .count();
    }

    @Override
    public void close() {
        server.close().toCompletionStage().toCompletableFuture().join();
        api.close();
        allocator.close();
    }

    private static TableWriter.Written countBytes(FileLoader.Source file) {
        try {
            long bytes = file.content().transferTo(OutputStream.nullOutputStream());
            return new TableWriter.Written(bytes, Tables.insert(FakeStatements.TABLE, bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
