/** Fake secrets, put together at run time so that no scanner finds one in the repository. */
export type Random = () => number;

/** Mulberry32. */
export function seededRandom(seed: number): Random {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

export const pick = <T>(random: Random, choices: ArrayLike<T>): T => choices[Math.floor(random() * choices.length)];

const UPPER = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';
const ALPHANUMERIC = `${UPPER}abcdefghijklmnopqrstuvwxyz`;
const HEX = '0123456789abcdef';

export interface FakeSecret {
  name: string;
  /** The secret as someone would paste it. */
  text: string;
  /** The part that must never be shown. */
  value: string;
}

/** `§` stands for the value. `¦` only breaks up what a scanner would look for. */
export function fakeSecret(random: Random, name: string, template: string, kind: keyof typeof VALUES): FakeSecret {
  const value = VALUES[kind](random);
  return { name, value, text: template.replaceAll('¦', '').replace('§', () => value) };
}

const run = (random: Random, alphabet: string, length: number) =>
  Array.from({ length }, () => pick(random, alphabet)).join('');

const VALUES = {
  token: (random: Random) => run(random, ALPHANUMERIC, 40),
  upper: (random: Random) => run(random, UPPER, 16),
  hex: (random: Random) => run(random, HEX, 40),
  password: (random: Random) => `${pick(random, ['Tr0ub', 'hunter', 'S3cure!', 'p4ss#'])}${run(random, HEX, 6)}9`,
  word: (random: Random) => pick(random, ['jellyfish', 'marzipan', 'correcthorse', 'blue-otter-lamp']),
};

export type SecretForm = [name: string, template: string, kind: keyof typeof VALUES];

export const SECRET_FORMS: SecretForm[] = [
  ['GitHub', 'gh¦p_§', 'token'],
  ['GitHub fine-grained', 'github¦_pat_11AB_§', 'token'],
  ['GitLab', 'gl¦pat-§', 'token'],
  ['Anthropic', 'sk-¦ant-api03-§', 'token'],
  ['OpenAI', 'sk-¦§', 'hex'],
  ['Stripe', 'sk_¦live_§', 'token'],
  ['AWS id', 'AK¦IA§', 'upper'],
  ['AWS secret', 'aws_secret_access_key = §', 'token'],
  ['Google', 'AI¦za§', 'token'],
  ['Slack', 'xo¦xb-1234567890-§', 'hex'],
  ['Slack webhook', 'https://hooks.sl¦ack.com/services/T0000/B0000/§', 'hex'],
  ['npm', 'np¦m_§', 'hex'],
  ['npmrc', '//registry.example.com/:_authToken=§', 'hex'],
  ['Hugging Face', 'h¦f_§', 'hex'],
  ['JWT', 'ey¦JhbGciOiJIUzI1NiJ9.ey¦JzdWIiOiIxIn0.§', 'hex'],
  ['private key', '-----BEGIN RSA PRIV¦ATE KEY-----\n§\n-----END RSA PRIV¦ATE KEY-----', 'hex'],
  ['private key, cut off', '-----BEGIN OPENSSH PRIV¦ATE KEY-----\n§', 'hex'],
  ['private key in JSON', '"-----BEGIN PRIV¦ATE KEY-----\\n§\\n-----END PRIV¦ATE KEY-----\\n"', 'hex'],
  ['URL', 'postgres://app:¦§@db.internal:5432/shop', 'password'],
  ['URL with no user', 'redis://:¦§@cache:6379', 'word'],
  ['URL with @ in the password', 'mysql://root:¦a@§@db/shop', 'hex'],
  ['URL with a token for a user', 'https://§@git.example.com/shop.git', 'hex'],
  ['query', 'https://api.example.com/v1?access_token=§&page=2', 'hex'],
  ['connection string', 'Server=db;User Id=sa;Password=§;Encrypt=true', 'word'],
  ['bearer header', 'curl -H "Authorization: Bearer §" localhost', 'hex'],
  ['basic header', 'Authorization: Basic §', 'word'],
  ['key header', 'X-Api-Key: §', 'hex'],
  ['cookie', 'Cookie: theme=dark; sid=§', 'hex'],
  ['environment', 'export DB_PASSWORD=§', 'word'],
  ['environment, quoted', 'JWT_SECRET="§ and more"', 'password'],
  ['environment, any key', 'MAPS_KEY=§', 'hex'],
  ['environment, no separator', 'PGPASSWORD=§ psql', 'word'],
  ['JSON', '{"clientSecret": "§"}', 'word'],
  ['escaped JSON', '{\\"password\\":\\"§\\"}', 'password'],
  ['YAML', 'password: §', 'word'],
  ['code', "const apiKey: string = '§';", 'hex'],
  ['XML', '<password>§</password>', 'word'],
  ['flag', 'deploy --token §', 'hex'],
  ['flag with =', 'deploy --db-password=§', 'word'],
  ['curl user', 'curl -s -u admin:¦§ localhost', 'password'],
  ['mysql', 'mysql -u root -p§ shop', 'password'],
  ['SQL', "CREATE USER app WITH PASSWORD '§';", 'word'],
  ['sentence', 'the password is §.', 'word'],
  ['longer sentence', 'the password for the staging db is § if you need it', 'password'],
  ['sentence about a key', 'my API key is `§`', 'hex'],
  ['next to its name', 'log in with password § please', 'password'],
  ['on the next line', 'Here is the password:\n\n§', 'password'],
  ['parted from its name by a colour code', '\x1b[31mDB_PASSWORD\x1b[0m=§', 'word'],
  ['Compose file', '- MINIO_ROOT_PASSWORD=§', 'word'],
  ['TOML', 'signing_secret = "§"', 'hex'],
  ['PowerShell', '$env:SONAR_TOKEN = "§"', 'hex'],
  ['Dockerfile', 'ENV DEPLOY_TOKEN §', 'hex'],
  ['AMQP URL', 'amqps://worker:¦§@mq.internal/jobs', 'password'],
  ['JDBC URL', 'jdbc:postgresql://db/shop?user=app&password=§', 'word'],
  ['GitLab header', '--header "PRIVATE-TOKEN: §"', 'hex'],
  ['Kubernetes', 'kubectl create secret generic db --from-literal=password=§', 'password'],
  ['netrc', 'machine example.com login ci password §', 'password'],
  ['Ruby hash', ":api_secret => '§'", 'hex'],
  ['properties', 'spring.datasource.password=§', 'word'],
  ['DigitalOcean', 'do¦p_v1_§', 'hex'],
  ['unknown vendor', 'acme_live_§', 'token'],
  ['pair', 'the login is admin / §', 'password'],
  ['abbreviation', 'pw: §', 'password'],
  ['after the value', 'use § as the password', 'password'],
  ['call', 'client.login("ci", "§")', 'password'],
  ['after a colon', "here's the token: §", 'hex'],
  ['Helm', '--set postgresql.auth.password=§', 'password'],
  ['Terraform', 'master_password = "§"', 'word'],
  ['Windows', 'set SMTP_PASS=§', 'word'],
  ['fish', 'set -x VAULT_TOKEN §', 'hex'],
  ['Mongo URL', 'mongodb+srv://app:¦§@cluster0.example.net/shop', 'password'],
  ['Azure storage', 'AccountName=shop;AccountKey=§;EndpointSuffix=example.net', 'token'],
  ['proxy header', 'Proxy-Authorization: Basic §', 'token'],
  ['Python dict', "{'refresh_token': '§'}", 'hex'],
  ['Go', 'apiKey := "§"', 'hex'],
  ['PHP', "define('DB_PASSWORD', '§');", 'password'],
  ['OpenSSL', 'openssl pkcs12 -in cert.p12 -passin pass:§', 'password'],
  ['keytool', 'keytool -list -storepass §', 'word'],
  ['Groq', 'gs¦k_§', 'token'],
  ['Shopify', 'shp¦at_§', 'hex'],
  ['table', '| staging password | § |', 'password'],
  ['changed', 'I changed the root password to §', 'password'],
  ['pgpass', 'db.internal:5432:shop:app:§', 'password'],
  ['after a colour code', '\x1b[32mgh¦p_§\x1b[0m', 'hex'],
  ['systemd', 'Environment="BROKER_PASSWORD=§"', 'word'],
  ['Makefile', 'SIGNING_KEY ?= §', 'hex'],
  ['XML attribute', '<add key="SmtpPassword" value="§" />', 'password'],
  ['Java', 'props.put("password", "§");', 'password'],
  ['FTP URL', 'sftp://deploy:¦§@files.example.com/out', 'word'],
  ['signed URL', 'https://cdn.example.com/a.zip?X-Amz-Signature=§', 'hex'],
  ['form post', 'curl -d "grant_type=client_credentials&client_secret=§"', 'hex'],
  ['Datadog header', '-H "DD-API-KEY: §"', 'hex'],
  ['standard input', 'echo § | docker login --password-stdin', 'password'],
  ['htpasswd', 'htpasswd -b .htpasswd admin §', 'password'],
  ['AWS command', 'aws configure set aws_session_token §', 'token'],
  ['Rust', 'let client_secret = String::from("§");', 'hex'],
  ['Linear', 'lin_¦api_§', 'token'],
  ['GitHub app', 'gh¦s_§', 'token'],
  ['Markdown', '**Password:** `§`', 'word'],
  ['wifi', 'the passphrase for the vault is "§"', 'word'],
  ['aside', 'user qa, pass §', 'password'],
  ['bare', 'try this one: §', 'token'],
  ['XML attribute, a word', '<add key="Password" value="§"/>', 'word'],
  ['property list', '<key>ApiSecret</key>\n<string>§</string>', 'word'],
  ['Kubernetes variable', '- name: DB_PASSWORD\n  value: §', 'word'],
  ['name and value in JSON', '{"name": "API_TOKEN", "value": "§"}', 'hex'],
  ['Terraform default', 'variable "db_password" { default = "§" }', 'word'],
  ['Rust, a word', 'let password = String::from("§");', 'word'],
  ['Go bytes', 'jwtSecret := []byte("§")', 'word'],
  ['Python bytes', "SECRET = b'§'", 'word'],
  ['secure string', '$password = ConvertTo-SecureString "§" -AsPlainText', 'word'],
  ['any wrapper', 'token = Vault.wrap(decode("§"))', 'hex'],
  ['setter', 'source.setPassword("§");', 'word'],
  ['fallback', "process.env.DB_PASSWORD ?? '§'", 'word'],
  ['shell fallback', '${DB_PASSWORD:-§}', 'word'],
  ['lookup with a default', 'os.getenv("DB_PASSWORD", "§")', 'password'],
  ['piped, a word', "printf '%s' § | helm registry login -u ci --password-stdin", 'word'],
  ['piped to sudo', 'echo "§" | sudo -S make install', 'word'],
  ['piped to chpasswd', 'echo root:§ | chpasswd', 'word'],
  ['here-string', 'gh auth login --with-token <<< §', 'hex'],
  ['htpasswd, a word', 'htpasswd -nbB admin §', 'word'],
  ['RabbitMQ', 'rabbitmqctl add_user app §', 'word'],
  ['LDAP', 'ldapsearch -x -D cn=admin -w §', 'word'],
  ['SQL Server', 'sqlcmd -U sa -P §', 'word'],
  ['any login tool', 'vault login §', 'hex'],
  ['loose sentence', 'the password, which ops gave me on Monday, should still be §', 'password'],
  ['before its name', '§ was the old admin password', 'password'],
  ['signing in', 'sign in as qa with §', 'password'],
];

export const fakeSecrets = (random: Random): FakeSecret[] => SECRET_FORMS.map((form) => fakeSecret(random, ...form));
