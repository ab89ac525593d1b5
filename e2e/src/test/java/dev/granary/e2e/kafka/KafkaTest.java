package dev.granary.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Futures;
import dev.granary.bench.standby.LocalPair;
import dev.granary.client.GranaryClient;
import dev.granary.client.ServerProcess;
import dev.granary.e2e.Apps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Feeds and captures on a real broker. They share one server, which the last tests kill. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class KafkaTest {
    private static final String ERRORS = "SELECT kafka_offset, error_code FROM %s_errors ORDER BY 1";

    private static Broker broker;
    private static LocalPair pair;
    private static ServerProcess server;
    private static Sql sql;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        broker = new Broker(folder);
        Path keys = Files.writeString(folder.resolve("keys"), "5a".repeat(32));
        pair = new LocalPair(name ->
                broker.knownTo(Apps.server(folder.resolve(name))).cells(2).keyFile(keys));
        server = pair.server("east");
        sql = new Sql(server.client());
    }

    @AfterAll
    static void stop() {
        try {
            pair.close();
        } finally {
            broker.close();
        }
    }

    @Test
    void appendsJsonExactlyAndKeepsWhatIsBad() {
        topic("sales", 1);
        broker.send("sales", """
                {'id': 1, 'amount': 12345678901234567890.123456789, 'soldAt': '2024-05-01T12:00:00+02:00', 'extra': 1}
                {'ID': 2, 'price': '9.90', 'note': {'a': [1.50]}, 'paid': true, 'origin': null, 'sold_at': '2024-05-02'}
                {'id': 3,
                [1]
                {'other': 1}
                {'id': 4, 'price': 1.005}
                {'id': 5, 'price': 'dear'}
                {'amount': 1}
                {'id': 1}
                {'id': 6, 'price': -1}
                {'id': 1000}
                {'id': 7, 'shop': 9}
                {'id': 8, 'amount': 1e999999999}
                {'id': 9, 'sold_at': 1714564800}
                {'id': 10, 'id': 11}
                key\t
                {'id': 12, 'amount': 0.00000000000000000000000001}
                {'id': 13, 'note': '\\ud800'}
                {'id': 6, 'shop': 1, 'note': 'é'); DROP TABLE sales --'}
                {'id': 6, 'shop': 1, 'note': 'é; --'}
                """ + "[".repeat(100_000));
        broker.send(List.of(new ProducerRecord<>("sales", new byte[] {'{', (byte) 0xff, '}'})));
        sql.run("""
                CREATE TABLE shops (id NUMBER PRIMARY KEY); INSERT INTO shops VALUES (1);
                CREATE TABLE sales (id NUMBER(6) NOT NULL UNIQUE, amount NUMBER, price NUMBER(5,2) CHECK (price > 0), sold_at DATE,
                    note VARCHAR2(20), paid BOOLEAN, origin VARCHAR2(5) DEFAULT 'web', shop NUMBER REFERENCES shops)
                PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (1000));
                CREATE FEED sales FROM TOPIC sales APPEND INTO sales""");
        sql.awaitRecords("sales", 22);
        assertThat(sql.rows("SELECT * FROM sales ORDER BY id"))
                .containsExactly(
                        "1 | 12345678901234567890.123456789 | NULL | 2024-05-01T10:00:00 | NULL | NULL | web | NULL",
                        "2 | NULL | 9.9 | 2024-05-02T00:00:00 | {\"a\":[1.50]} | true | NULL | NULL",
                        "6 | NULL | NULL | NULL | é; -- | NULL | web | 1");
        assertThat(String.join(", ", sql.rows(ERRORS.formatted("sales"))).replace(" |", ""))
                .isEqualTo(
                        "2 INVALID_RECORD, 3 INVALID_RECORD, 4 INVALID_RECORD, 5 PRECISION_EXCEEDED, 6 INVALID_NUMBER,"
                                + " 7 NULL_NOT_ALLOWED, 8 UNIQUE_VIOLATED, 9 CHECK_VIOLATED, 10 NO_PARTITION_FOR_ROW,"
                                + " 11 PARENT_KEY_NOT_FOUND, 12 NUMERIC_OVERFLOW, 13 INVALID_DATE, 14 INVALID_RECORD, 15 INVALID_RECORD,"
                                + " 16 NUMERIC_OVERFLOW, 17 INVALID_RECORD, 18 INVALID_RECORD, 20 INVALID_RECORD, 21 INVALID_RECORD");
        assertThat(sql.rows("SELECT record_value, error_message FROM sales_errors WHERE kafka_offset = 5")
                        .get(0))
                .contains("\"price\": 1.005", "PRICE", "WITH ROUNDING");
        assertThat(sql.rows("SELECT record_bytes FROM sales_errors WHERE record_bytes IS NOT NULL"))
                .containsExactly("7BFF7D");

        sql.run("ALTER FEED sales WITH ROUNDING ENCODING (sold_at SECONDS); ALTER TABLE sales ADD (later NUMBER)");
        broker.send("sales", "{'id': 20, 'price': 1.005, 'sold_at': 1714564800, 'later': 5}");
        sql.await("SELECT price, sold_at, later FROM sales WHERE id = 20", "1.01 | 2024-05-01T12:00:00 | 5");
        assertThat(sql.rows("""
                        SELECT state, lag, records_applied, records_rejected, next_offset
                        FROM user_feeds JOIN user_feed_offsets USING (feed_name) WHERE feed_name = 'SALES'""")).containsExactly("RUNNING | 0 | 4 | 19 | 23");

        // A flood of refused records costs a few statements, not some for each.
        broker.send("sales", "{'id': 1}\n".repeat(20_000) + "{'id': 21}");
        sql.await("SELECT COUNT(*) FROM sales WHERE id = 21", "1");
        assertThat(sql.number("SELECT COUNT(*) FROM sales_errors")).isEqualTo(20_019);
        sql.run("DROP TABLE sales; DROP TOPIC sales");
    }

    @Test
    void upsertsTheLastGoodRecordOfEachKey() {
        topic("stock", 1);
        broker.send("stock", """
                {'item': 'a', 'n': 1, 'code': 1}
                {'item': 'b', 'n': 1, 'code': 2}
                {'item': 'a', 'n': 2, 'code': 1}
                {'item': 'a', 'n': -1, 'code': 1}
                {'item': 'c', 'n': 1, 'code': 2}
                {'item': 'd', 'n': 1}
                d\t
                {'n': 1}
                {'item': 'e', 'n': 1}""");
        sql.run("""
                CREATE TABLE stock (item CHAR(3) PRIMARY KEY, n NUMBER CHECK (n > 0), code NUMBER UNIQUE);
                CREATE MATERIALIZED VIEW stocked REFRESH ON COMMIT AS SELECT SUM(n) n FROM stock;
                CREATE FEED stock FROM TOPIC stock UPSERT INTO stock""");
        sql.awaitRecords("stock", 9);
        assertThat(sql.rows("SELECT TRIM(item), n FROM stock ORDER BY 1")).containsExactly("a | 2", "b | 1", "e | 1");
        assertThat(sql.rows(ERRORS.formatted("stock")))
                .containsExactly("3 | CHECK_VIOLATED", "4 | UNIQUE_VIOLATED", "7 | NULL_NOT_ALLOWED");
        sql.run("CREATE TABLE orders (item CHAR(3) REFERENCES stock); INSERT INTO orders VALUES ('a')");
        broker.send("stock", "{'item': 'a'}\t\n'e'\t\n{'item': 'b', 'n': 7}");
        sql.awaitRecords("stock", 12);
        assertThat(sql.rows("SELECT TRIM(item), n, code FROM stock ORDER BY 1"))
                .containsExactly("a | 2 | 1", "b | 7 | NULL");
        assertThat(sql.rows(ERRORS.formatted("stock"))).last().isEqualTo("9 | CHILD_RECORD_FOUND");
        assertThat(sql.number("SELECT n FROM stocked")).isEqualTo(9);
        sql.run("ALTER TABLE stock ADD (note CLOB)");
        broker.send("stock", "{'item': 'b', 'note': '__debezium_unavailable_value'}");
        sql.awaitRecords("stock", 13);
        assertThat(sql.rows(ERRORS.formatted("stock"))).last().isEqualTo("12 | INVALID_RECORD");
        sql.run("DROP FEED stock");
    }

    @Test
    void readsDebeziumWithAndWithoutItsSchema() {
        String fields = """
                [{'field': 'id', 'type': 'int32'}, {'field': 'born', 'type': 'int32', 'name': 'io.debezium.time.Date'},
                {'field': 'seen', 'type': 'int64', 'name': 'io.debezium.time.Timestamp'},
                {'field': 'pay', 'type': 'bytes', 'name': 'org.apache.kafka.connect.data.Decimal', 'parameters': {'scale': '3'}},
                {'field': 'photo', 'type': 'bytes'}]""".replace('\n', ' ');
        String envelope =
                "{'schema': {'type': 'struct', 'fields': [{'field': 'before', 'fields': %1$s}, {'field': 'after', 'fields': %1$s}]}, 'payload': %%s}"
                        .formatted(fields);
        topic("people", 1);
        broker.send(
                "people",
                String.join(
                        "\n",
                        envelope.formatted(
                                "{'op': 'r', 'after': {'id': 1, 'born': -1, 'seen': 1500, 'pay': '/h3A', 'photo': 'AAH/'}}"),
                        """
                {'op': 'c', 'after': {'id': 2, 'born': 19844, 'seen': 1714564800000001, 'pay': {'scale': 2, 'value': 'AeJA'}}}
                {'op': 'c', 'after': {'id': 3, 'born': 1714564800000, 'seen': '2024-05-01T12:00:00.5Z', 'pay': '1.5'}}
                {'op': 'c', 'after': {'id': 4, 'seen': 1714564800000}}
                {'op': 'c', 'after': {'id': 5, 'pay': 'AeJA'}}
                {'op': 'c', 'after': {'id': 6}}
                {'op': 'u', 'before': {'id': 6}, 'after': {'id': 7, 'pay': 2}}
                {'op': 'c', 'after': {'id': 8}}
                {'id': 8}\t{'op': 'd', 'before': {'id': 8, 'pay': 'unread'}, 'after': null}
                {'id': 8}\t
                {'op': 'c', 'after': {'id': 9}}
                {'schema': {'type': 'struct'}, 'payload': {'id': 9}}\t
                {'op': 'u', 'before': null, 'after': {'id': 7, 'photo': '__debezium_unavailable_value'}}
                {'op': 't'}"""));
        sql.run("""
                CREATE TABLE people (id NUMBER, born DATE, seen TIMESTAMP, pay NUMBER(9,3), photo RAW(40));
                CREATE FEED people FROM TOPIC people FORMAT DEBEZIUM UPSERT INTO people KEY (id)""");
        sql.awaitRecords("people", 14);
        assertThat(
                        sql.rows(
                                "SELECT id, born, TO_CHAR(seen, 'YYYY-MM-DD HH24:MI:SS.FF6'), pay, photo FROM people ORDER BY 1"))
                .containsExactly(
                        "1 | 1969-12-31T00:00:00 | 1970-01-01 00:00:01.500000 | -123.456 | 0001FF",
                        "2 | 2024-05-01T00:00:00 | 2024-05-01 12:00:00.000001 | 1234.56 | NULL",
                        "3 | 2024-05-01T12:00:00 | 2024-05-01 12:00:00.500000 | 1.5 | NULL",
                        "7 | NULL | NULL | 2 | NULL");
        assertThat(sql.rows(ERRORS.formatted("people")))
                .containsExactly(
                        "3 | INVALID_DATE", "4 | INVALID_NUMBER", "12 | INVALID_RECORD", "13 | INVALID_RECORD");
        sql.run("ALTER FEED people ENCODING (pay BASE64 2, seen MILLISECONDS)");
        broker.send("people", "{'op': 'c', 'after': {'id': 5, 'pay': 'AeJA', 'seen': 1714564800000}}");
        sql.await("SELECT pay, CAST(seen AS DATE) FROM people WHERE id = 5", "1234.56 | 2024-05-01T12:00:00");
        sql.run("DROP FEED people");
    }

    @Test
    void takesNoValueForAnotherThatLooksLikeIt() {
        topic("alike", 1);
        broker.send("alike", """
                {'op': 'c', 'after': {'userID': 1, 'HTTPStatus': 200}}
                {'op': 'c', 'after': {'userID': 2, 'fine': 253402214400000}}
                {'op': 'c', 'after': {'userID': 3, 'coarse': 253402214400000, 'fine': 253402214400000000}}
                {'op': 'c', 'after': {'userID': 4, 'coarse': 157766400000000}}
                {'op': 'c', 'after': {'userID': 5, 'tags': ['__debezium_unavailable_value']}}
                {'schema': {'type': 'struct', 'fields': [{'field': 'after', 'fields': [{'field': 'hash', 'type': 'string'}]}]}, \
                'payload': {'op': 'c', 'after': {'userID': 6, 'hash': '00ff'}}}""");
        sql.run("""
                CREATE TABLE alike (user_id NUMBER, http_status NUMBER, coarse DATE, fine TIMESTAMP, tags CLOB, hash RAW(4));
                CREATE FEED alike FROM TOPIC alike FORMAT DEBEZIUM APPEND INTO alike""");
        sql.awaitRecords("alike", 6);
        assertThat(
                        sql.rows(
                                "SELECT user_id, http_status, EXTRACT(YEAR FROM coarse), EXTRACT(YEAR FROM fine), hash FROM alike ORDER BY 1"))
                .containsExactly(
                        "1 | 200 | NULL | NULL | NULL",
                        "3 | NULL | 9999 | 9999 | NULL",
                        "6 | NULL | NULL | NULL | 00FF");
        assertThat(sql.rows(ERRORS.formatted("alike")))
                .containsExactly("1 | INVALID_DATE", "3 | INVALID_DATE", "4 | INVALID_RECORD");
        sql.run("DROP TABLE alike");
    }

    @Test
    void followsItsTopicAndNeverSkipsInSilence() {
        String numbers = "SELECT n FROM events ORDER BY 1";
        topic("events", 1);
        broker.send("events", "{'n': 0}");
        sql.run(
                "CREATE TABLE events (n NUMBER); CREATE FEED events FROM TOPIC events APPEND INTO events START AT LATEST");
        sql.await("SELECT state FROM user_feeds WHERE feed_name = 'EVENTS'", "RUNNING");
        try (Producer<byte[], byte[]> producer = broker.producer(Map.of("transactional.id", "events"))) {
            producer.initTransactions();
            producer.beginTransaction();
            Futures.getUnchecked(producer.send(Broker.record("events", 0, "{'n': -1}")));
            producer.abortTransaction();
            producer.beginTransaction();
            Futures.getUnchecked(producer.send(Broker.record("events", 0, "{'n': 1}")));
            producer.commitTransaction();
        }
        Broker.done(broker.admin
                .createPartitions(Map.of("events", NewPartitions.increaseTo(2)))
                .all());
        broker.send(List.of(Broker.record("events", 1, "{'n': 2}")));
        sql.await(
                "SELECT next_offset FROM user_feed_offsets WHERE feed_name = 'EVENTS' ORDER BY kafka_partition",
                "5",
                "1");
        assertThat(sql.rows(numbers)).containsExactly("1", "2");

        sql.run("ALTER FEED events STOP");
        broker.send(List.of(Broker.record("events", 0, "{'n': -3}"), Broker.record("events", 0, "{'n': 3}")));
        Broker.done(broker.admin
                .deleteRecords(Map.of(new TopicPartition("events", 0), RecordsToDelete.beforeOffset(6)))
                .all());
        sql.run("ALTER FEED events START");
        sql.awaitError("events", "START AT AVAILABLE");
        sql.run("ALTER FEED events START AT AVAILABLE");
        sql.await(numbers, "1", "2", "3");

        Broker.done(broker.admin.deleteTopics(List.of("events")).all());
        sql.awaitError("events", "has no topic events");
        broker.create("events", 1);
        try (Producer<byte[], byte[]> producer = broker.producer(Map.of())) {
            Futures.getUnchecked(producer.send(Broker.record("events", 0, "{'n': 4}")));
        }
        sql.awaitError("events", "created again");
        sql.run("ALTER FEED events START AT EARLIEST");
        sql.await(numbers, "1", "2", "3", "4");
        sql.run("DROP FEED events");
    }

    @Test
    void runsAsItsOwnerOnABrokerThatWantsAPassword() throws IOException {
        broker.create("notes", 1);
        broker.guardedBy("not-" + Broker.PASSWORD);
        sql.run("""
                CREATE TOPIC notes AS 'notes' ON BROKER guarded; CREATE USER ann IDENTIFIED BY ann; GRANT CONNECT, RESOURCE TO ann;
                CREATE TABLE notes (id NUMBER PRIMARY KEY, who VARCHAR2(9), note VARCHAR2(30) ENCRYPT);
                INSERT INTO notes VALUES (1, 'BOB', 'his'); CREATE POLICY own ON notes FOR INSERT, UPDATE USING (who = USER);
                GRANT READ ON TOPIC notes TO ann; GRANT SELECT, INSERT, UPDATE, DELETE ON notes TO ann""");
        new GranaryClient(server.url(), "ann", "ann")
                .execute("CREATE FEED notes FROM TOPIC notes UPSERT INTO admin.notes");
        assertThat(sql.awaitError("notes", "credentials")).doesNotContain(Broker.PASSWORD);
        broker.guardedBy(Broker.PASSWORD);
        broker.send("notes", "{'id': 1, 'who': 'ANN'}\n{'id': 2, 'who': 'BOB'}\n{'id': 3, 'who': 'ANN'}");
        sql.awaitRecords("notes", 3);
        assertThat(sql.rows("SELECT id, who FROM notes ORDER BY 1")).containsExactly("1 | BOB", "3 | ANN");
        assertThat(sql.rows(ERRORS.formatted("ann.notes")))
                .containsExactly("0 | POLICY_VIOLATED", "1 | POLICY_VIOLATED");
        assertThat(sql.number("SELECT COUNT(*) FROM dba_encrypted_columns WHERE table_name = 'NOTES_ERRORS'"))
                .isOne();

        sql.run("REVOKE READ ON TOPIC notes FROM ann");
        sql.awaitError("notes", "no privilege");
        broker.send("notes", "{'id': 4, 'who': 'ANN'}");
        sql.run("REVOKE INSERT ON notes FROM ann; GRANT READ ON TOPIC notes TO ann");
        sql.awaitError("notes", "lacks INSERT");
        sql.run("GRANT INSERT ON notes TO ann; ALTER FEED ann.notes START");
        sql.await("SELECT MAX(id) FROM notes", "4");

        broker.whileFrozen(() -> {
            sql.awaitError("notes", "does not answer");
            assertThat(server.client().isReady()).isTrue();
        });
        broker.send("notes", "{'id': 5, 'who': 'ANN'}");
        sql.await("SELECT records_applied, state, last_error FROM dba_feeds WHERE owner = 'ANN'", "3 | RUNNING | NULL");
        sql.run("DROP USER ann CASCADE; DROP TOPIC notes");
    }

    @Test
    void publishesDebeziumRecordsOfWhatItsOwnerSees() {
        topic("cards", 1);
        sql.run("""
                CREATE USER bob IDENTIFIED BY bob; GRANT CONNECT TO bob; GRANT WRITE ON TOPIC cards TO bob;
                CREATE TABLE cards (id NUMBER PRIMARY KEY, n NUMBER, pin NUMBER); GRANT SELECT, FLASHBACK ON cards TO bob;
                CREATE POLICY small ON cards USING (USER = 'ADMIN' OR id < 10); CREATE MASK hidden ON cards (pin) AS 0 UNLESS (USER = 'ADMIN');
                INSERT INTO cards VALUES (1, 100, 1111), (11, 1, 2222)""");
        GranaryClient bob = new GranaryClient(server.url(), "bob", "bob");
        bob.execute("CREATE CAPTURE cards FROM admin.cards TO TOPIC cards");
        sql.awaitPublished("cards");
        long start = sql.scn();
        sql.run(
                "UPDATE cards SET n = 0.5; COMMIT; UPDATE cards SET pin = 3333; COMMIT; UPDATE cards SET id = 2 WHERE id = 1");
        sql.awaitPublished("cards");
        List<ConsumerRecord<String, String>> records = broker.read("cards");
        assertThat(records.stream()
                        .map(record -> (record.key() + " " + record.value()).replaceAll(",\"source.*|\"", "")))
                .containsExactly(
                        "{ID:1} {op:r,before:null,after:{ID:1,N:100,PIN:0}",
                        "{ID:1} {op:u,before:{ID:1,N:100,PIN:0},after:{ID:1,N:0.5,PIN:0}",
                        "{ID:1} {op:d,before:{ID:1,N:0.5,PIN:0},after:null",
                        "{ID:1} null",
                        "{ID:2} {op:c,before:null,after:{ID:2,N:0.5,PIN:0}");
        assertThat(records.get(4).value())
                .contains("\"table\":\"CARDS\",\"scn\":"
                        + sql.number("SELECT cscn$ FROM cards CHANGES AFTER SCN " + start + " WHERE id = 2"));

        // As after a restore, the topic's bookmark is of a commit that the warehouse never made.
        changeBookmarks("bob.cards", last -> new OffsetAndMetadata(last.offset() + 100, last.metadata()));
        sql.awaitError("cards", "changes that this warehouse lacks");
        bob.execute("ALTER CAPTURE cards RESET");
        sql.awaitPublished("cards");
        assertThat(broker.read("cards"))
                .hasSize(6)
                .last()
                .matches(record -> record.value().startsWith("{\"op\":\"r\""));

        // As after a restore to before a RESET.
        changeBookmarks("bob.cards", last -> new OffsetAndMetadata(last.offset(), "-" + last.metadata()));
        sql.awaitError("cards", "changes that this warehouse lacks");
        sql.run("DROP USER bob CASCADE");
    }

    @Test
    void aCaptureGoesOnWhereItCanAndSaysWhereItCannot() {
        topic("loose", 1);
        sql.run("""
                CREATE TABLE loose (n NUMBER, x NUMBER); CREATE CAPTURE loose FROM loose TO TOPIC loose WITHOUT SNAPSHOT;
                ALTER CAPTURE loose STOP; INSERT INTO loose VALUES (1e30, 1); TRUNCATE TABLE loose;
                INSERT INTO loose VALUES (1e-20, 1); ALTER CAPTURE loose START""");
        sql.awaitPublished("loose");
        assertThat(broker.read("loose").stream().map(record -> record.value().replaceAll(",\"source.*|\"", "")))
                .containsExactly(
                        "{op:c,before:null,after:{N:1" + "0".repeat(30) + ",X:1}",
                        "{op:d,before:{N:1" + "0".repeat(30) + ",X:1},after:null",
                        "{op:c,before:null,after:{N:0." + "0".repeat(19) + "1,X:1}");
        sql.run(
                "ALTER CAPTURE loose STOP; UPDATE loose SET x = NULL; ALTER TABLE loose MODIFY (x DATE); ALTER CAPTURE loose START");
        assertThat(sql.awaitError("loose", "another type")).contains("RESET");
        sql.run("ALTER CAPTURE loose RESET");
        sql.awaitPublished("loose");

        // As after a crash in a send that took more than one of Kafka's transactions.
        changeBookmarks(
                "loose",
                last -> new OffsetAndMetadata(last.offset(), last.metadata().replace("false 1 false", "false 1 true")));
        sql.awaitError("loose", "would double rows");
        sql.run("DROP TABLE loose");
    }

    /** Starts a capture again with another bookmark than it left. */
    private static void changeBookmarks(String capture, UnaryOperator<OffsetAndMetadata> change) {
        sql.run("ALTER CAPTURE " + capture + " STOP");
        for (GroupListing group : Broker.done(broker.admin.listGroups().all())) {
            Map<TopicPartition, OffsetAndMetadata> last = Broker.done(broker.admin
                    .listConsumerGroupOffsets(
                            group.groupId(), new ListConsumerGroupOffsetsOptions().requireStable(true))
                    .partitionsToOffsetAndMetadata());
            Broker.done(broker.admin
                    .alterConsumerGroupOffsets(group.groupId(), Maps.transformValues(last, change::apply))
                    .all());
        }
        sql.run("ALTER CAPTURE " + capture + " START");
    }

    @Test
    void randomChangesMakeTheRoundTrip() {
        String columns = """
                (id NUMBER(6) PRIMARY KEY, n NUMBER, d DATE, t TIMESTAMP, c CHAR(3), l CLOB, r RAW(4), b BOOLEAN,
                x BINARY_DOUBLE, f BINARY_FLOAT, g SDO_GEOMETRY)""";
        topic("trip", 3);
        sql.run("""
                CREATE TABLE origin %1$s PARTITION BY RANGE (id)
                    (PARTITION low VALUES LESS THAN (100), PARTITION high VALUES LESS THAN (MAXVALUE)) ENABLE ROW MOVEMENT;
                CREATE TABLE spare %1$s; CREATE TABLE mirror %1$s""".formatted(columns));
        long seed = Long.getLong("granary.random.seed", 11);
        Random random = new Random(seed);
        sql.run(insert("origin", random));
        long start = sql.scn();
        sql.run("""
                CREATE CAPTURE trip_out FROM origin TO TOPIC trip;
                CREATE FEED trip_in FROM TOPIC trip FORMAT DEBEZIUM UPSERT INTO mirror""");
        int steps = Integer.getInteger("granary.random.changes", 40);
        for (int step = 0; step < steps; step++) {
            String some = " WHERE MOD(id, %d) = %d".formatted(2 + random.nextInt(20), random.nextInt(2));
            sql.run(
                    switch (step % 8 == 7 ? 4 + step / 8 % 5 : random.nextInt(4)) {
                        case 0 -> insert("origin", random);
                        case 1 ->
                            "UPDATE origin SET n = n * 3 + 0.125, l = NULL, d = d + 0.5" + some + "; "
                                    + insert("origin", random);
                        case 2 -> "DELETE FROM origin" + some;
                        case 3 -> "UPDATE origin SET id = 199 - id";
                        case 4 ->
                            "ALTER TABLE origin EXCHANGE PARTITION low WITH TABLE spare; DELETE FROM spare" + some
                                    + "; ALTER TABLE origin EXCHANGE PARTITION low WITH TABLE spare";
                        case 5 -> """
                        ALTER TABLE origin SPLIT PARTITION high AT (150) INTO (PARTITION middle, PARTITION top);
                        ALTER TABLE origin MERGE PARTITIONS middle, top INTO PARTITION high""";
                        case 6 -> "TRUNCATE TABLE origin; " + insert("origin", random);
                        case 7 -> "ALTER TABLE origin MOVE PARTITION low COMPRESS FOR ARCHIVE LOW";
                        default -> "ALTER TABLE origin TRUNCATE PARTITION high";
                    });
        }
        sql.awaitRoundTrip("trip_out", "trip_in");
        List<String> now = sql.rows("SELECT * FROM origin ORDER BY id");
        assertThat(sql.rows("SELECT error_message FROM trip_in_errors")).isEmpty();
        assertThat(sql.rows("SELECT * FROM mirror ORDER BY id"))
                .as("seed " + seed)
                .isNotEmpty()
                .isEqualTo(now);

        Set<String> replayed = new HashSet<>(sql.rows("SELECT * FROM origin AS OF SCN " + start));
        for (String change : sql.rows("""
                SELECT CASE WHEN operation$ IN ('D', 'UO') THEN '-' ELSE '=' END, id, n, d, t, c, l, r, b, x, f, g
                FROM origin CHANGES AFTER SCN %d ORDER BY cscn$, 1""".formatted(start))) {
            String row = change.substring("- | ".length());
            assertThat(change.startsWith("-") ? replayed.remove(row) : replayed.add(row))
                    .as(change)
                    .isTrue();
        }
        assertThat(replayed).containsExactlyInAnyOrderElementsOf(now);
        sql.run("DROP CAPTURE trip_out; DROP FEED trip_in");
    }

    @Test
    @Order(Integer.MAX_VALUE - 1)
    void eachRecordArrivesOnceAcrossKillsAndAFailover() {
        try {
            new Faults(broker).killAndFailOver(pair);
        } finally {
            pair.close();
        }
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void anotherCoordinatorTakesOverAndHistoryWaitsForACapture(@TempDir Path folder) throws IOException {
        new Faults(broker).stallACoordinatorAndKillTheCatalog(folder);
    }

    private static String insert(String table, Random random) {
        return """
                INSERT INTO %1$s SELECT k, k / 8 * %2$d, DATE '1969-12-01' + k, TIMESTAMP '2024-01-01 00:00:00.000001' + NUMTODSINTERVAL(k, 'SECOND'),
                    CASE WHEN k > 50 THEN 'é' END, '"\\' || CHR(10) || k, HEXTORAW('00FF'), k > 100,
                    CASE WHEN MOD(k, 7) = 0 THEN TO_BINARY_DOUBLE('NaN') ELSE k / 3e-200d END, k / 7f, 'SRID=4326;POINT (1.5 ' || MOD(k, 90) || ')'
                FROM (SELECT LEVEL - 1 k FROM dual CONNECT BY LEVEL <= 200)
                WHERE MOD(k, %3$d) = %4$d AND k NOT IN (SELECT id FROM %1$s)""".formatted(table, (long) Math.pow(10, random.nextInt(15)), 3 + random.nextInt(10), random.nextInt(3));
    }

    private static void topic(String name, int partitions) {
        broker.create(name, partitions);
        sql.run("CREATE TOPIC %1$s AS '%1$s' ON BROKER main".formatted(name));
    }
}
