package dev.granary.e2e.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Futures;
import dev.granary.client.Folders;
import dev.granary.client.ServerOptions;
import dev.granary.model.placement.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A Kafka broker as a process of its own. Servers know it as "main", and as "guarded" on a port that wants a password. */
final class Broker implements AutoCloseable {
    static final String PASSWORD = "the-brokers-secret";
    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    final Admin admin;
    private final Path folder;
    private final Map<String, Object> address;
    private final int guardedPort = LoopbackPorts.reserve();
    private final Producer<byte[], byte[]> producer;
    private final Process process;

    Broker(Path folder) throws IOException {
        this.folder = folder;
        int port = LoopbackPorts.reserve();
        address = Map.of("bootstrap.servers", "127.0.0.1:" + port);
        Files.createDirectories(settings());
        Files.writeString(settings().resolve("main.properties"), "bootstrap.servers=127.0.0.1:" + port);
        guardedBy(PASSWORD);
        Files.writeString(folder.resolve("broker.properties"), """
                process.roles=broker,controller
                node.id=1
                log.dirs=%4$s
                listeners=OPEN://127.0.0.1:%1$d,GUARDED://127.0.0.1:%2$d,CONTROLLER://127.0.0.1:%3$d
                listener.security.protocol.map=OPEN:PLAINTEXT,GUARDED:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
                inter.broker.listener.name=OPEN
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@127.0.0.1:%3$d
                sasl.enabled.mechanisms=PLAIN
                listener.name.guarded.plain.sasl.jaas.config=%5$s user_granary="%6$s";
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=1
                # No pause may fence the broker, or creating a topic would fail.
                broker.session.timeout.ms=3600000
                broker.heartbeat.interval.ms=300
                log.cleaner.dedupe.buffer.size=2000000
                """.formatted(
                        port, guardedPort, LoopbackPorts.reserve(), folder.resolve("logs"), LOGIN, PASSWORD));
        process = start();
        admin = Admin.create(address);
        producer = producer(Map.of());
    }

    /** What {@code granary.kafka.brokers} names. */
    Path settings() {
        return folder.resolve("brokers");
    }

    ServerOptions knownTo(ServerOptions server) {
        return server.setting("granary.kafka.brokers", settings().toString());
    }

    void guardedBy(String password) throws IOException {
        Files.writeString(settings().resolve("guarded.properties"), """
                bootstrap.servers=127.0.0.1:%d
                security.protocol=SASL_PLAINTEXT
                sasl.mechanism=PLAIN
                sasl.jaas.config=%s username="granary" password="%s";
                default.api.timeout.ms=2000
                request.timeout.ms=2000
                """.formatted(guardedPort, LOGIN, password));
    }

    private Process start() throws IOException {
        return new ProcessBuilder(
                        Folders.java().toString(),
                        "-Xmx512m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        BrokerMain.class.getName(),
                        folder.resolve("broker.properties").toString())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        folder.resolve("broker.log").toFile()))
                .start();
    }

    void whileFrozen(Runnable action) throws IOException {
        signal("STOP");
        try {
            action.run();
        } finally {
            signal("CONT");
        }
    }

    private void signal(String name) throws IOException {
        Process kill = new ProcessBuilder("/bin/sh", "-c", "kill -" + name + " " + process.pid()).start();
        assertThat(kill.onExit().join().exitValue()).isZero();
    }

    void create(String topic, int partitions) {
        done(admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1)))
                .all());
    }

    Producer<byte[], byte[]> producer(Map<String, Object> more) {
        Map<String, Object> all = new HashMap<>(address);
        all.putAll(more);
        return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** A line is a value, or a key, a tab and a value. Single quotes stand for double ones, and an empty value for none. */
    void send(String topic, String lines) {
        send(lines.lines().map(line -> record(topic, null, line)).toList());
    }

    void send(List<ProducerRecord<byte[], byte[]>> records) {
        List<Future<?>> answers =
                records.stream().<Future<?>>map(producer::send).toList();
        producer.flush();
        answers.forEach(Futures::getUnchecked);
    }

    static ProducerRecord<byte[], byte[]> record(String topic, Integer partition, String line) {
        String json = line.replace('\'', '"');
        int tab = json.indexOf('\t');
        String value = json.substring(tab + 1);
        return new ProducerRecord<>(
                topic,
                partition,
                tab < 0 ? null : json.substring(0, tab).getBytes(UTF_8),
                value.isEmpty() ? null : value.getBytes(UTF_8));
    }

    /** Every committed record of a topic's first partition. */
    List<ConsumerRecord<String, String>> read(String topic) {
        Map<String, Object> settings = new HashMap<>(address);
        settings.putAll(Map.of("isolation.level", "read_committed", "fetch.max.wait.ms", 10));
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            TopicPartition first = new TopicPartition(topic, 0);
            consumer.assign(List.of(first));
            consumer.seek(first, 0);
            // A commit returns before its marker is written, and until then the consumer's own end is short of it.
            long end = done(admin.listOffsets(Map.of(first, OffsetSpec.latest()))
                            .partitionResult(first))
                    .offset();
            List<ConsumerRecord<String, String>> records = new ArrayList<>();
            while (consumer.position(first) < end) {
                consumer.poll(Duration.ofMillis(50)).forEach(records::add);
            }
            return records;
        }
    }

    static <T> T done(KafkaFuture<T> answer) {
        return Futures.getUnchecked(answer);
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        admin.close(Duration.ZERO);
        process.destroyForcibly().onExit().join();
    }
}
