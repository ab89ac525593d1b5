package dev.granary.backup.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.granary.backup.store.Store;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.codec.ModelCodec;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;

/** The jobs of a service, by the names that their callers chose. Each has a file, which outlasts a restart. */
public final class Jobs implements AutoCloseable {
    static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private static final Logger LOG = Logger.getLogger(Jobs.class.getName());
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,199}");
    private static final String FOLDER = "named";
    private static final int MAX_RUNNING = 16;
    private static final Duration KEPT = Duration.ofDays(30);
    private static final Duration STOP_WAIT = Duration.ofSeconds(5);

    /** A job's file. Its status is JSON, as is its request. */
    record Saved(String request, Map<String, String> notes, String status, boolean ended) {}

    private final Store files;
    private final Map<String, JobKind> kinds;
    /** Those that are running, and any whose end could not be written. */
    private final Map<String, Run> runs = new HashMap<>();

    private volatile boolean closing;

    public Jobs(Store files, Map<String, JobKind> kinds) {
        this.files = files;
        this.kinds = new TreeMap<>(kinds);
    }

    /** Starts the job unless it is running or has ended, and waits a while for its end. */
    public String start(String name, byte[] json, String user, Duration wait) {
        JsonNode request = parse(json);
        Run run;
        synchronized (this) {
            run = runs.get(name);
            Saved saved = run != null ? run.saved : load(name).orElse(null);
            if (saved != null && !parse(saved.request().getBytes(UTF_8)).equals(request)) {
                throw new GranaryException(
                        ErrorCode.IDEMPOTENCY_KEY_REUSED,
                        "Job %s was started with other parameters; choose another name".formatted(name));
            } else if (saved != null && saved.ended()) {
                return saved.status();
            } else if (run == null) {
                run = launch(name, request, user, saved == null ? Map.of() : saved.notes());
            }
        }
        return run.await(wait);
    }

    public synchronized String find(String name) {
        Run run = runs.get(name);
        return run != null ? run.await(Duration.ZERO) : require(name).status();
    }

    /** A running job stops soon. What it had committed stays. */
    public String cancel(String name) {
        Run run;
        synchronized (this) {
            run = runs.get(name);
            if (run == null) {
                Saved saved = require(name);
                if (saved.ended()) {
                    return saved.status();
                }
                run = new Run(name, parse(saved.request().getBytes(UTF_8)), saved.notes());
                run.fail(cancelled());
            }
        }
        run.job.cancellation().cancel();
        return run.await(Duration.ofSeconds(1));
    }

    private Run launch(String name, JsonNode request, String user, Map<String, String> notes) {
        Parameters parameters = new Parameters(request, user);
        JobKind kind = kinds.get(parameters.text("kind"));
        if (kind == null) {
            throw Parameters.invalid("The kind of a job must be one of " + String.join(", ", kinds.keySet()));
        }
        JobKind.Work work = kind.plan(parameters);
        parameters.refuseOthers();
        if (closing || runs.values().stream().filter(run -> !run.saved.ended()).count() >= MAX_RUNNING) {
            throw new GranaryException(
                    ErrorCode.UNAVAILABLE,
                    "The backup service is %s; try again later"
                            .formatted(closing ? "stopping" : "running " + MAX_RUNNING + " jobs"));
        }
        Run run = new Run(name, request, notes);
        run.save();
        runs.put(name, run);
        Job.spawn("granary-job-" + name, () -> run.run(work));
        return run;
    }

    /** Deletes the files of jobs that nothing has happened to for a long time. */
    public void forgetOld() {
        Instant limit = Instant.now().minus(KEPT);
        for (Store.Entry file : files.list(FOLDER)) {
            if (file.modified().isBefore(limit)) {
                files.delete(file.key());
            }
        }
    }

    private Saved require(String name) {
        return load(name).orElseThrow(() -> new GranaryException(ErrorCode.JOB_NOT_FOUND, "There is no job " + name));
    }

    private Optional<Saved> load(String name) {
        return files.read(keyOf(name)).map(bytes -> ModelCodec.decode(bytes, Saved.class));
    }

    private static String keyOf(String name) {
        if (!NAME.matcher(name).matches()) {
            throw Parameters.invalid(
                    "A job's name has up to 200 letters, digits, dots, hyphens and underscores, and starts with a letter or digit");
        }
        return FOLDER + "/" + name + ".json";
    }

    private static JsonNode parse(byte[] json) {
        try {
            JsonNode request = JSON.readTree(json);
            if (request.isObject()) {
                return request;
            }
        } catch (IOException malformed) {
            LOG.log(Level.FINE, "A job's parameters are not JSON", malformed);
        }
        throw Parameters.invalid("The body must be a JSON object with the job's kind and parameters, each named once");
    }

    private static GranaryException cancelled() {
        return new GranaryException(ErrorCode.CANCELLED, "The job was cancelled");
    }

    /** Running jobs stop, and stay resumable. */
    @Override
    public void close() {
        List<Run> running;
        synchronized (this) {
            closing = true;
            running = List.copyOf(runs.values());
        }
        running.forEach(run -> run.job.cancellation().cancel());
        long end = System.nanoTime() + STOP_WAIT.toNanos();
        running.forEach(run -> run.await(Duration.ofNanos(end - System.nanoTime())));
    }

    private final class Run {
        private final String name;
        private final JsonNode request;
        private final Job job;
        private final CountDownLatch over = new CountDownLatch(1);
        private volatile Saved saved;

        Run(String name, JsonNode request, Map<String, String> notes) {
            this.name = name;
            this.request = request;
            job = new Job(notes, this::note);
            saved = unfinished(notes);
        }

        void run(JobKind.Work work) {
            try {
                end(status("SUCCEEDED").set("result", JSON.valueToTree(work.run(job))));
            } catch (RuntimeException | Error failure) {
                GranaryException cause = GranaryException.from(failure);
                GranaryException error = cause.code() == ErrorCode.CANCELLED ? cancelled() : cause;
                if (closing) {
                    over.countDown();
                    return;
                }
                LOG.log(
                        Level.WARNING,
                        "Job " + name + " failed: " + error.getMessage(),
                        error.code() == ErrorCode.INTERNAL_ERROR ? failure : null);
                fail(error);
            }
        }

        void fail(GranaryException error) {
            ObjectNode status = status("FAILED");
            status.putObject("failure").put("code", error.code().name()).put("message", error.getMessage());
            end(status);
        }

        /** The end is on disk before anyone hears of it, or a crash could run a finished job again. */
        private void end(JsonNode status) {
            synchronized (Jobs.this) {
                saved = new Saved(saved.request(), saved.notes(), status.toString(), true);
                try {
                    save();
                    runs.remove(name);
                } catch (GranaryException failure) {
                    LOG.warning("The end of job " + name + " is known only until a restart: " + failure.getMessage());
                } finally {
                    over.countDown();
                }
            }
        }

        String await(Duration patience) {
            return Uninterruptibles.awaitUninterruptibly(over, patience)
                    ? saved.status()
                    : status("RUNNING").toString();
        }

        private void note(Map<String, String> notes) {
            saved = unfinished(notes);
            save();
        }

        /** What the file says while the job runs, and so after a crash. */
        private Saved unfinished(Map<String, String> notes) {
            return new Saved(request.toString(), notes, status("INTERRUPTED").toString(), false);
        }

        void save() {
            files.put(keyOf(name), ModelCodec.encode(saved)::writeTo);
        }

        private ObjectNode status(String state) {
            return JSON.createObjectNode()
                    .put("name", name)
                    .put("kind", request.path("kind").asText())
                    .put("state", state)
                    .put("step", job.currentStep())
                    .put("bytesDone", job.bytesDone())
                    .put("bytesTotal", job.bytesTotal());
        }
    }
}
