package dev.granary.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.SocketFactory;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import okhttp3.Call;
import okhttp3.ConnectionPool;
import okhttp3.ConnectionSpec;
import okhttp3.Credentials;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/**
 * Calls Granary's REST API. Each request commits by itself, unless the client came from {@link #openSession}. Every
 * failure, the server's or the network's, is a {@link GranaryException}.
 */
public final class GranaryClient implements AutoCloseable {
    public static final String ADMIN = "admin";
    static final MediaType SQL = MediaType.get("text/plain; charset=utf-8");

    private final OkHttpClient http;
    private final HttpUrl url;
    private final Headers headers;
    private final @Nullable String session;

    public GranaryClient(URI url, String user, String password) {
        this(url, user, password, null);
    }

    /** A client of an HTTPS server that the given authorities vouch for; with null, the JDK's do. */
    public GranaryClient(URI url, String user, String password, @Nullable Authorities authorities) {
        this(
                httpFor(url, authorities),
                parse(url),
                Headers.of("Authorization", Credentials.basic(user, password, UTF_8)),
                null);
    }

    /** A client that signs in with an API token, or one from an identity provider. */
    public static GranaryClient withToken(URI url, String token, @Nullable Authorities authorities) {
        return new GranaryClient(url, "", "", authorities).as(token);
    }

    /** A view of this client that signs in with a token. Close only the original. */
    public GranaryClient as(String token) {
        if (!token.matches("[\\w.~+/=-]+")) {
            throw new GranaryException(ErrorCode.NOT_AUTHENTICATED, "The token holds characters that no token has");
        }
        return new GranaryClient(http, url, Headers.of("Authorization", "Bearer " + token), null);
    }

    /** A view of this client for another user. Close only the original. */
    public GranaryClient as(String user, String password) {
        return new GranaryClient(
                http, url, Headers.of("Authorization", Credentials.basic(user, password, UTF_8)), null);
    }

    private GranaryClient(OkHttpClient http, HttpUrl url, Headers headers, @Nullable String session) {
        this.http = http;
        this.url = url;
        this.headers = headers;
        this.session = session;
    }

    /** A view of this client whose requests fail once they have taken this long. Close only the original. */
    public GranaryClient withTimeout(Duration timeout) {
        return new GranaryClient(http.newBuilder().callTimeout(timeout).build(), url, headers, session);
    }

    /** A view of this client for another site of the same database, with the same password and authorities. */
    public GranaryClient at(URI site) {
        return new GranaryClient(http, parse(site), headers, null);
    }

    public URI url() {
        return url.uri();
    }

    /** A view of this client for one request, whose writes happen once however often it is repeated with this key. */
    public GranaryClient withIdempotencyKey(String key) {
        return new GranaryClient(
                http, url, headers.newBuilder().set("Idempotency-Key", key).build(), session);
    }

    /** Runs a script and returns its last result. */
    public Result query(String sql) {
        List<Result> results = execute(sql);
        return results.get(results.size() - 1);
    }

    /** Runs a script and returns a result for each statement. */
    public List<Result> execute(String sql) {
        ResultCollector collector = new ResultCollector();
        execute(sql, collector, new Cancellation());
        return collector.results();
    }

    /** Runs a script, holding no more than a row in memory. Returns false if the session has uncommitted writes. */
    public boolean execute(String sql, ResultListener listener, Cancellation cancellation) {
        Request.Builder request = request(path("v1/sql")).post(RequestBody.create(sql, SQL));
        return Boolean.parseBoolean(exchange(request, listener, cancellation).get("committed"));
    }

    /** Loads a file with the default options and returns the number of rows. */
    public long load(String table, Path file) {
        try (InputStream content = Files.newInputStream(file)) {
            return load(table, file.toString(), content, Map.of(), new Cancellation());
        } catch (IOException failure) {
            throw new GranaryException(ErrorCode.INVALID_FILE, "Cannot read " + file, failure);
        }
    }

    /** Loads a stream, which error messages call {@code name}, and returns the number of rows. */
    public long load(
            String table, String name, InputStream content, Map<String, String> options, Cancellation cancellation) {
        return load(table, name, content, options, unheard -> {}, cancellation);
    }

    /** The same, telling {@code notes} what the server learned from the file or passed over in it. */
    public long load(
            String table,
            String name,
            InputStream content,
            Map<String, String> options,
            Consumer<String> notes,
            Cancellation cancellation) {
        HttpUrl.Builder target = path("v1/tables").addPathSegment(table).addPathSegment("load");
        target.addQueryParameter("file", name);
        options.forEach(target::addQueryParameter);
        ResultCollector collector = new ResultCollector();
        exchange(request(target).post(new Upload(name, content)), collector, cancellation);
        collector.notes().forEach(notes);
        return collector.results().get(0).rowsAffected();
    }

    /** A client whose requests share one transaction and its settings. Closing it rolls back what it did not commit. */
    public GranaryClient openSession() {
        Request.Builder open = request(path("v1/sessions")).post(RequestBody.create(new byte[0]));
        String id = exchange(open, new ResultCollector(), new Cancellation()).get("session");
        if (id == null) {
            throw notGranary();
        }
        return new GranaryClient(http, url, headers, id);
    }

    /** Commits the session's writes. If the answer is lost, the error is {@code COMMIT_UNKNOWN}. */
    public void commit() {
        try {
            execute("COMMIT");
        } catch (GranaryException failure) {
            if (failure.getCause() instanceof IOException broken && !(broken instanceof ConnectException)) {
                throw new GranaryException(
                        ErrorCode.COMMIT_UNKNOWN,
                        failure.getMessage() + "; the commit may have landed, so look before writing the rows again",
                        failure);
            }
            throw failure;
        }
    }

    public boolean isReady() {
        Request request =
                new Request.Builder().url(path("q/health/ready").build()).build();
        Call call =
                http.newBuilder().callTimeout(Duration.ofSeconds(10)).build().newCall(request);
        try (Response response = call.execute()) {
            return response.isSuccessful();
        } catch (IOException notListening) {
            return false;
        }
    }

    /** The sum of a Prometheus metric over all its labels. */
    public double metric(String name) {
        Request request =
                request(path("q/metrics")).header("Accept", "text/plain").build();
        try (Response response = http.newCall(request).execute()) {
            return Objects.requireNonNull(response.body())
                    .string()
                    .lines()
                    .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
                    .map(line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1)))
                    .reduce(Double::sum)
                    .orElseThrow(() ->
                            new GranaryException(ErrorCode.INVALID_REQUEST, "The server has no metric named " + name));
        } catch (IOException failure) {
            throw unavailable(failure);
        }
    }

    @Override
    public void close() {
        if (session == null) {
            http.connectionPool().evictAll();
            return;
        }
        try {
            http.newCall(request(path("v1/sessions").addPathSegment(session))
                            .delete()
                            .build())
                    .execute()
                    .close();
        } catch (IOException unreachable) {
            // The server rolls back a session that nobody closes.
        }
    }

    private Map<String, String> exchange(Request.Builder request, ResultListener listener, Cancellation cancellation) {
        Call call = http.newCall(request.build());
        try (Cancellation.Registration ignored = cancellation.onCancel(call::cancel);
                Response response = call.execute()) {
            if (!Objects.requireNonNullElse(response.header("Content-Type"), "").startsWith("application/json")) {
                throw notGranary();
            }
            InputStream body = Objects.requireNonNull(response.body()).byteStream();
            Map<String, String> fields = ResponseReader.read(body, listener);
            if (!response.isSuccessful() || !(fields.containsKey("committed") || fields.containsKey("session"))) {
                throw notGranary();
            }
            return fields;
        } catch (JsonProcessingException malformed) {
            throw notGranary();
        } catch (IOException failure) {
            cancellation.throwIfCancelled();
            throw unavailable(failure);
        }
    }

    interface BodyReader<T> {
        T read(InputStream body) throws IOException;
    }

    /** For a request whose answer is not a list of results, though its error is the usual one. */
    <T> T call(Request.Builder request, BodyReader<T> reader) {
        try (Response response = http.newCall(request.build()).execute()) {
            InputStream body = Objects.requireNonNull(response.body()).byteStream();
            if (response.isSuccessful()) {
                return reader.read(body);
            }
            ResponseReader.read(body, new ResultCollector());
            throw notGranary();
        } catch (JsonProcessingException malformed) {
            throw notGranary();
        } catch (IOException failure) {
            throw unavailable(failure);
        }
    }

    Call newCall(Request.Builder request) {
        return http.newCall(request.build());
    }

    HttpUrl.Builder path(String segments) {
        return url.newBuilder().addPathSegments(segments);
    }

    Request.Builder request(HttpUrl.Builder target) {
        Request.Builder request = new Request.Builder().url(target.build()).headers(headers);
        return session == null ? request : request.header("Granary-Session", session);
    }

    private GranaryException notGranary() {
        return new GranaryException(
                ErrorCode.UNAVAILABLE, "The answer from %s is not a Granary server's".formatted(url));
    }

    private GranaryException unavailable(IOException failure) {
        return unavailable(url, failure);
    }

    static GranaryException unavailable(HttpUrl url, IOException failure) {
        String message;
        if (failure instanceof ConnectException) {
            message = "Cannot connect to %s; is the server running?".formatted(url);
        } else if (failure instanceof UnknownHostException) {
            message = "Cannot find the host " + url.host();
        } else if (failure instanceof SSLPeerUnverifiedException) {
            message = "The certificate of %s is not valid for the name %s".formatted(url, url.host());
        } else if (failure instanceof SSLHandshakeException && failure.getCause() instanceof CertificateException) {
            message = "The certificate of %s has expired, or is not from a trusted authority".formatted(url);
        } else {
            message = "The connection to %s failed before the answer was complete".formatted(url);
        }
        return new GranaryException(ErrorCode.UNAVAILABLE, message, failure);
    }

    private static HttpUrl parse(URI url) {
        HttpUrl parsed = HttpUrl.get(url);
        if (parsed == null || url.getRawUserInfo() != null) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST,
                    "The URL must look like http://localhost:8080, with no user or password");
        }
        return parsed;
    }

    static OkHttpClient httpFor(URI url, @Nullable Authorities authorities) {
        // Naming the one kind of connection spares plain HTTP the slow start of TLS.
        boolean secure = "https".equalsIgnoreCase(url.getScheme());
        OkHttpClient.Builder builder = new OkHttpClient.Builder();
        if (authorities != null) {
            if (!secure) {
                throw new GranaryException(
                        ErrorCode.INVALID_REQUEST, "A certificate authority goes with an https URL, not " + parse(url));
            }
            authorities.applyTo(builder);
        }
        return builder
                // A server that is stopping serves for a few seconds more, and then closes its idle connections.
                .connectionPool(new ConnectionPool(5, 2, TimeUnit.SECONDS))
                .connectionSpecs(List.of(secure ? ConnectionSpec.MODERN_TLS : ConnectionSpec.CLEARTEXT))
                .socketFactory(secure ? SocketFactory.getDefault() : new BufferedSockets())
                // A second try could write twice.
                .retryOnConnectionFailure(false)
                .followRedirects(false)
                .readTimeout(Duration.ZERO)
                .writeTimeout(Duration.ZERO)
                .build();
    }
}
