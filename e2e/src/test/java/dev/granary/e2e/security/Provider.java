package dev.granary.e2e.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Base64;

/** As much of an OpenID Connect provider as a resource server sees: its description, its key and its tokens. */
final class Provider implements AutoCloseable {
    private final HttpServer server;
    private final KeyPair key = newKey();

    Provider() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        RSAPublicKey open = (RSAPublicKey) key.getPublic();
        serve(
                "/.well-known/openid-configuration",
                "{'issuer': '%s', 'jwks_uri': '%s/keys'}".formatted(issuer(), issuer()));
        serve(
                "/keys",
                "{'keys': [{'kty': 'RSA', 'kid': 'one', 'n': '%s', 'e': '%s'}]}"
                        .formatted(
                                encode(open.getModulus().toByteArray()),
                                encode(open.getPublicExponent().toByteArray())));
        server.start();
    }

    String issuer() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    String claims(String subject, String audience, long secondsLeft) {
        return "{'iss': '%s', 'sub': '%s', 'aud': '%s', 'exp': %d}"
                .formatted(issuer(), subject, audience, Instant.now().getEpochSecond() + secondsLeft);
    }

    String sign(String claims) {
        return sign(claims, key);
    }

    static String sign(String claims, KeyPair signer) {
        String body = part("{'alg': 'RS256', 'kid': 'one'}") + "." + part(claims);
        try {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(signer.getPrivate());
            signature.update(body.getBytes(UTF_8));
            return body + "." + encode(signature.sign());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    static String part(String json) {
        return encode(json.replace('\'', '"').getBytes(UTF_8));
    }

    static KeyPair newKey() {
        try {
            return KeyPairGenerator.getInstance("RSA").generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private void serve(String path, String json) {
        byte[] body = json.replace('\'', '"').getBytes(UTF_8);
        server.createContext(path, exchange -> {
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
