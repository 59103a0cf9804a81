# The library behind the commands and librsets is private.
%global __provides_exclude ^librsets-core
%global __requires_exclude ^librsets-core

Name:           rsets
Version:        0.2.0
Release:        1%{?dist}
Summary:        Small Unix filters for HPC resources
License:        MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  expat-devel
BuildRequires:  gcc
BuildRequires:  hwloc-devel >= 2.2
BuildRequires:  jq-devel >= 1.6
BuildRequires:  libyaml-devel
BuildRequires:  libzstd-devel
BuildRequires:  rdma-core-devel
BuildRequires:  zlib-devel
BuildRequires:  make
BuildRequires:  scdoc
# rfilter --jq loads libjq at run time.
Requires:       jq >= 1.6
# rsample --sources fabric loads libibnetdisc at run time.
Suggests:       infiniband-diags
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}

%description
Commands that discover, filter, combine, split, check and measure sets of
hosts, cores, memory and GPUs, and pass them over pipes. They also score and
replay job accounting, and sample counters without a daemon. They speak the
formats of hwloc, Slurm, PBS, Flux, Kubernetes, ClusterCockpit and others.

%package libs
Summary:        Library for sets of HPC resources

%description libs
Lets a scheduler plugin, a job shell or an application discover, read, filter,
combine, split, allocate and write sets of hosts, cores, memory and GPUs.

%package devel
Summary:        Development files for librsets
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}

%description devel
The header, the pkg-config file and the manual for programs in C and C++ that
use librsets.

%prep
%setup -q

%build
%configure --docdir=%{_datadir}/doc/%{name}
%make_build

%install
%make_install

%check
build-aux/try-installed %{buildroot}%{_prefix}

%files
%license LICENSE
%doc %{_datadir}/doc/%{name}/
%{_bindir}/r*
%{_datadir}/%{name}/
%{_datadir}/bash-completion/completions/r*
%{_datadir}/fish/vendor_completions.d/r*.fish
%{_datadir}/zsh/site-functions/_r*
%{_mandir}/man[157]/r*

%files libs
%license LICENSE
%{_libdir}/librsets.so.0
%{_libdir}/%{name}/

%files devel
%{_includedir}/rsets.h
%{_libdir}/librsets.so
%{_libdir}/pkgconfig/rsets.pc
%{_mandir}/man3/librsets.3*
