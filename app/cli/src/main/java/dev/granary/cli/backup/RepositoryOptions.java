package dev.granary.cli.backup;

import dev.granary.cli.connect.Cleanup;
import dev.granary.cli.connect.Servers;
import dev.granary.cli.connect.Target;
import dev.granary.client.GranaryClient;
import dev.granary.client.ServerOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** A repository, and the warehouse whose backup service works on it. */
final class RepositoryOptions {
    @Mixin
    Target target = new Target();

    @Option(
            names = {"--to", "--from"},
            paramLabel = "REPO",
            required = true,
            description = "A folder, or s3://bucket/prefix. With --url, the server must allow it.")
    String repository = "";

    String location() {
        return target.location(repository);
    }

    /** The parameters that every job on it has, for more to be added. */
    Map<String, Object> parameters() {
        return new LinkedHashMap<>(Map.of("repository", location()));
    }

    /** A misspelt folder must not become an empty warehouse with a good backup. */
    GranaryClient connect(CommandSpec command, Cleanup cleanup) throws IOException {
        target.requireWarehouse();
        return target.connect(command, cleanup, repository);
    }

    /** Reading a repository needs no warehouse, as there may be none left. */
    GranaryClient connectToRead(CommandSpec command, Cleanup cleanup) throws IOException {
        return target.isGiven() ? connect(command, cleanup) : startEmpty(cleanup.temporaryFolder("granary"), cleanup);
    }

    GranaryClient startEmpty(Path data, Cleanup cleanup) {
        return Servers.startPrivate(data, this::onlyRead, cleanup);
    }

    /** A server that lasts for one restore must not claim a repository that the environment names. */
    void onlyRead(ServerOptions options) {
        options.backupLocations(Servers.location(repository)).setting(Servers.ARCHIVE_TO, "");
    }
}
